package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/editor"
	"github.com/orangu/orangu/internal/files"

	"github.com/charmbracelet/x/ansi"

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

var tokenStyles = map[highlight.Kind]tty.Style{highlight.Keyword: tty.Cyan, highlight.Literal: tty.Green, highlight.Comment: tty.Dim, highlight.Function: tty.Yellow}

func (s *Session) showFile(ctx context.Context, args string) error {
	words := Words(args)
	hash, author := slices.Contains(words, "--hash"), slices.Contains(words, "--author")
	if words = slices.DeleteFunc(words, func(word string) bool { return word == "--hash" || word == "--author" }); s.isFile(args) {
		words = []string{strings.Trim(args, `"`)}
	}
	if len(words) == 0 || len(words) > 2 {
		return errors.New("the form is /show_file [--hash] [--author] PATH [REF]")
	}
	text, blame, err := s.readFile(ctx, words[0], strings.Join(words[1:], ""), hash || author)
	if text = change.Decode([]byte(text)); err != nil || strings.Contains(text, "\x00") {
		return cmp.Or(err, fmt.Errorf("%s is not text", words[0]))
	}
	for i, line := range slices.Collect(strings.Lines(text)) {
		var margin, code string
		if hash && i < len(blame) {
			margin = blame[i].Commit + " "
		}
		if author && i < len(blame) {
			margin += fmt.Sprintf("%-16s ", ansi.Truncate(safe.Line(blame[i].Author), 16, "…"))
		}
		for _, token := range highlight.Line(words[0], strings.TrimRight(line, "\r\n")) {
			style, styled := tokenStyles[token.Kind]
			code += (s.Colour && tty.Colour(styled)).Paint(style, safe.Line(token.Text))
		}
		s.front.Print(s.Colour.Paint(tty.Dim, fmt.Sprintf("%s%5d │ ", margin, i+1)) + code)
	}
	return nil
}

func (s *Session) readFile(ctx context.Context, name, revision string, blamed bool) (text string, blame []git.Blamed, err error) {
	tree := files.Of(ctx, s.Project)
	if name, err = tree.Locate(name); err != nil {
		return "", nil, err
	}
	repo, repoErr := s.Project.Repo()
	switch {
	case repoErr != nil && (blamed || revision != ""):
		err = repoErr
	case revision == "":
		text, err = tree.Read(name)
	default:
		text, err = repo.Show(ctx, revision, name)
	}
	if err == nil && blamed {
		blame, err = repo.Blame(ctx, revision, name)
	}
	return text, blame, err
}
