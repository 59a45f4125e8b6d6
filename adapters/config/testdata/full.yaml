# Every key but those of api.yaml, each away from its default.
listen: 0.0.0.0:9000
publicUrl: https://connecta.example.com/
tls: { cert: cert.pem, key: key.pem }
trustedProxies: [10.1.2.3/8, "::ffff:192.0.2.1", "2001:db8::1"]
allowedOrigins: [https://app.example.com]
dataDir: data
vault: { key: MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY= }
storage: { database: "postgres://db.example/hub", log: "esdb://log.example", streamPrefix: hub }
activity: { retentionDays: 30 }
log: { level: warn, format: json }
metrics: { listen: "127.0.0.1:9464" }
tracing: { endpoint: "https://otel.example", headers: { X-Key: k }, sampleRatio: 0.25, requireHttps: true }
ui:
  branding:
    productName: Hub
    productUrl: https://example.com/hub
    ownerName: IT
    ownerUrl: https://example.com/it
    description: Our tools
    favicon: { svg: <svg></svg> }
    themeColor: "#123"
    theme: { accent: "#3366cc", radius: 6px, fontFamily: '"Fira Sans", serif', monoFamily: monospace, colorScheme: dark }
serverInfo: { name: hub, version: "1.10", title: The hub, websiteUrl: https://example.com }
auth:
  - type: bearer
    people: { alice: the-long-token-of-alice, bob: the-long-token-of-bob, carol: the-long-token-of-carol }
  - type: oidc
    issuer: https://id.example.com/tenant/
    clientId: id
    clientSecret: secret
    allowedDomains: [Example.com]
    scopes: [email, roles]
    groupsClaim: roles
    title: Example
    trustEmail: true
  - { type: clerk, publishableKey: pk_live_Y2xlcmsuZXhhbXBsZS5jb20k, clientId: clerk-id }
  - { type: cloudflareAccess, team: acme, audience: tag }
maintainers: [alice, Dana@Example.com]
auditors: [carol, "group:Risk and Audit", "domain:Audit.example"]
agents: [ci]
readOnly: true
pools:
  team:
    tools: [files, crm.get.person]
    members: [bob]
    readOnly: false
    description: " The team's tools "
    surface: native
    executeCode: false
  viewers: { tools: [crm], members: [alice] }
  bots: { tools: [crm], members: ["agent:ci"] }
connectors:
  files:
    command: ./bin/files
    args: [--port, 08080, 1.10, no]
    env: { DEBUG: true }
    envFile: full.env
    cwd: docs
    isolation: caller
    idleTimeoutMs: 1000
    maxProcesses: 3
    auth:
      type: credential
      env: API_KEY
      credential: { label: Files key, description: From your profile, placeholder: fk_123 }
    title: Files
    description: The team's files
    usageGuide: { content: "Use `${path}`.\n", summary: " Paths  are relative ", required: true }
    readOnly: true
    onlyTools: [read]
    skills: true
    timeoutMs: 120000
    maxResultBytes: 5000
    redact: { always: [open sesame], never: [LEVEL] }
  crm:
    url: https://crm.example/mcp
    transport: sse
    pinTools: true
    headers: { X-Region: eu }
    auth: { type: headers, headers: { Authorization: Bearer crm-token } }
    authScope: shared
    redirects: same-origin
    requireHttps: true
    versionNegotiation: legacy
    callAdmission:
      maxPartitions: 7
      rules:
        - maxConcurrency: 2
          maxQueueSize: 0
          queueTimeoutMs: 30
          retryAfterMs: 40
          budget: { kind: rolling-window, maxCalls: 5, windowMs: 60000 }
          partitionKey: [tool, args.account.id]
  wiki:
    url: https://wiki.example/mcp
    auth: { type: credential, header: X-Key, scheme: null }
    authScope: personal
  mail:
    url: https://mail.example/mcp
    auth:
      type: oauth
      scope: " read  send "
      authorizationParams: { prompt: consent }
      client: { issuer: https://id.mail.example, clientId: id, clientSecret: secret, tokenEndpointAuthMethod: client_secret_post }
  chat:
    url: https://chat.example/mcp
    auth: { type: oauth, clientMetadataUrl: https://example.com/client.json }
classification:
  crm: { export_all: hidden }
discovery: { concurrency: 1, probeTimeoutMs: 2, catalogTtlSeconds: 3, catalogMinTtlSeconds: 0.5, catalogMaxTtlSeconds: 6 }
calls: { defaultTimeoutMs: 6, maxResultBytes: 7 }
results: { maxStashBytes: 0, maxStashEntries: 9 }
execute:
  maxHostCalls: 10
  maxWrites: 11
  hostCallTimeoutMs: 12
  watchdogMs: 13
  readRoute: false
  maxResultChars: 4000
  maxEmittedBytes: 15
  maxEmittedBlocks: 16
admission:
  requests: { concurrency: 17, maxQueueSize: 18, queueTimeoutMs: 19, retryAfterMs: 20, maxBodyBytes: 21, maxDurationMs: 22 }
  code: { concurrency: 23, maxQueueSize: 24, queueTimeoutMs: 25, retryAfterMs: 0 }
