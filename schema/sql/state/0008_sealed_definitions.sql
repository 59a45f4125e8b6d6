-- 1 once a definition is sealed, which needs the vault key and so is done at the next start.
ALTER TABLE private_definitions ADD COLUMN sealed INTEGER NOT NULL DEFAULT 0;
