package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/cmd/orangu/internal/editor"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/highlight"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

func (s *Session) isFile(name string) bool {
	info, err := os.Stat(filepath.Join(s.Project.Root(), strings.Trim(name, `"`)))
	return err == nil && info.Mode().IsRegular()
}

func (s *Session) listFiles(ctx context.Context, _ string) error {
	paths, err := s.Project.Files(ctx)
	var previous []string
	for _, path := range paths {
		parts := strings.SplitAfter(path, "/")
		for depth, part := range parts {
			if depth >= len(previous) || !slices.Equal(parts[:depth+1], previous[:depth+1]) {
				s.front.Print(strings.Repeat("  ", depth) + safe.Line(part))
			}
		}
		previous = parts
	}
	return err
}

func (s *Session) openFile(ctx context.Context, name string) error {
	if name == "" {
		return errors.New("name a file, as in /open_file README.md")
	}
	command, err := editor.Command(files.Of(ctx, s.Project), strings.Trim(name, `"`), 1)
	if err != nil {
		return err
	}
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return s.Suspend(command.Run)
}

var tokenStyles = map[highlight.Kind]tty.Style{
	highlight.Keyword:  tty.Cyan,
	highlight.Literal:  tty.Green,
	highlight.Comment:  tty.Dim,
	highlight.Function: tty.Yellow,
}

// fileView is what /show_file is asked for. With no revision, it is the file on disk.
type fileView struct {
	path, revision string
	hash, author   bool
}

func (s *Session) parseFileView(args string) (fileView, error) {
	var (
		view     fileView
		operands []string
	)
	for _, word := range Words(args) {
		switch word {
		case "--hash":
			view.hash = true
		case "--author":
			view.author = true
		default:
			operands = append(operands, word)
		}
	}
	switch {
	case s.isFile(args): // a name with blanks needs no quotes
		view.path = strings.Trim(args, `"`)
	case len(operands) == 1:
		view.path = operands[0]
	case len(operands) == 2:
		view.path, view.revision = operands[0], operands[1]
	default:
		return view, errors.New("the usage is /show_file [--hash] [--author] PATH [REF]")
	}
	return view, nil
}

func (s *Session) showFile(ctx context.Context, args string) error {
	view, err := s.parseFileView(args)
	if err != nil {
		return err
	}
	content, blame, err := s.readFile(ctx, view)
	if err != nil {
		return err
	}
	text := change.Decode([]byte(content))
	if strings.Contains(text, "\x00") {
		return fmt.Errorf("%s is not text", view.path)
	}
	for i, line := range slices.Collect(strings.Lines(text)) {
		var margin string
		if view.hash && i < len(blame) {
			margin = blame[i].Commit + " "
		}
		if view.author && i < len(blame) {
			margin += fmt.Sprintf("%-16s ", ansi.Truncate(safe.Line(blame[i].Author), 16, "…"))
		}
		margin += fmt.Sprintf("%5d │ ", i+1)
		s.front.Print(s.Colour.Paint(tty.Dim, margin) + s.highlighted(view.path, line))
	}
	return nil
}

// highlighted gives a line of a file, safe to show and in its language's colours.
func (s *Session) highlighted(path, line string) string {
	var code strings.Builder
	for _, token := range highlight.Line(path, strings.TrimRight(line, "\r\n")) {
		text := safe.Line(token.Text)
		if style, styled := tokenStyles[token.Kind]; styled {
			text = s.Colour.Paint(style, text)
		}
		code.WriteString(text)
	}
	return code.String()
}

// readFile gives the file's content and, if the view shows it, who last changed each line.
func (s *Session) readFile(ctx context.Context, view fileView) (content string, blame []git.Blamed, err error) {
	tree := files.Of(ctx, s.Project)
	name, err := tree.Locate(view.path)
	if err != nil {
		return "", nil, err
	}
	needsBlame := view.hash || view.author
	repo, err := s.Project.Repo()
	if err != nil && (needsBlame || view.revision != "") {
		return "", nil, err
	}
	if view.revision == "" {
		content, err = tree.Read(name)
	} else {
		content, err = repo.Show(ctx, view.revision, name)
	}
	if err != nil || !needsBlame {
		return content, nil, err
	}
	blame, err = repo.Blame(ctx, view.revision, name)
	return content, blame, err
}
