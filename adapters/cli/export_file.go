package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/connecta/connecta/commands"
)

func readFile[T any](path string, progress commands.Progress, read func(io.Reader) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	if result, err = read((&metered{File: file, passes: 1, progress: progress}).text()); err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// metered is a file that reports how much of it has been read.
type metered struct {
	*os.File
	passes, size, read int64
	progress           commands.Progress
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.File.Read(p)
	m.read += int64(n)
	m.progress(m.read, m.passes*m.size)
	return n, err
}

func (m *metered) text() io.Reader {
	if info, err := m.Stat(); err == nil {
		m.size = info.Size()
	}
	return transform.NewReader(m, unicode.BOMOverride(transform.Nop))
}

func (m *metered) rewind() (io.Reader, error) {
	if _, err := m.Seek(0, io.SeekStart); err != nil {
		return nil, errors.New("it is read twice, so it must be a file and not a pipe")
	}
	return m.text(), nil
}
