package git

import (
	"context"
	"strings"
)

// maxMessages bounds the commits whose messages are read.
const maxMessages = 200

// Messages returns the messages of the commits that head has and base lacks, oldest first and without merges.
func (r *Repo) Messages(ctx context.Context, base, head string) ([]string, error) {
	listed, err := r.line(ctx, "rev-list", "--reverse", "--topo-order", "--no-merges", head, "^"+base, "--")
	ids := strings.Fields(listed)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	args := []string{"log", "--no-walk=unsorted", "--stdin", "-z", "--format=%B", "--encoding=UTF-8", "--no-show-signature"}
	out, err := r.invoke(ctx, invocation{args: args, stdin: oneToALine(ids[:min(len(ids), maxMessages)])})
	if err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), nil
}
