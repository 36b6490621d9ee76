package git

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// streamBlobs passes the content of each file to visit, whatever its size. It starts its own git process and sends all
// the IDs at once, so it avoids a round trip for each file and does not block a [Reader].
func (r *Repo) streamBlobs(ctx context.Context, files []change.Side, visit func(change.Side, io.Reader) error) error {
	if len(files) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.ID + "\n")
	}
	process := r.command(ctx, invocation{args: []string{"cat-file", "--batch", "--buffer"}, stdin: strings.NewReader(ids.String())})
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	defer kill(process)

	const pipeBytes = 64 << 10
	answers := bufio.NewReaderSize(output, pipeBytes)
	for _, file := range files {
		size, err := readBlobHeader(answers)
		if err != nil {
			return unavailable(file.ID, err)
		}
		content := io.LimitReader(answers, size)
		if err := visit(file, content); err != nil {
			return err
		}
		if err := skipToNextBlob(answers, content); err != nil {
			return unavailable(file.ID, err)
		}
	}
	return nil
}

// skipToNextBlob discards the rest of the content and the line break after it. The line break is missing if git died
// part-way, which makes this an error.
func skipToNextBlob(answers *bufio.Reader, content io.Reader) error {
	if _, err := io.Copy(io.Discard, content); err != nil {
		return err
	}
	_, err := answers.Discard(1)
	return err
}
