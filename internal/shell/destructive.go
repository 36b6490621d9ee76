package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for what only running the line would tell.
const unknown = "\x00"

func pattern(text string) *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:` + text + `)`) }

// hazards match a program's name and arguments, each followed by a blank.
var hazards = []*regexp.Regexp{
	pattern(`(rm|rmdir|unlink|shred|srm|truncate|dd|mv|wipefs|mkfs\S*|fdisk|parted|chown|chgrp|mount|umount|rsync|scp|ssh|sftp) `),
	pattern(`(sudo|su|doas|kill|pkill|killall|reboot|shutdown|halt|poweroff|systemctl|service|launchctl|crontab|iptables|passwd|user(add|del|mod)|dropdb) `),
	pattern(`(eval|source|\.|alias|trap|setsid|parallel) `),
	pattern(`(apt|apt-get|dnf|yum|pacman|apk|brew) .*\b(install|remove|purge|uninstall|upgrade|add|del) `),
	pattern(`(unzip|gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|cpio|7z|patch|nc|ncat|socat) `),
	pattern(`tar (-?[a-zA-Z]*[xcru][a-zA-Z]* |.*(--extract|--create|--delete|--remove-files| -[a-zA-Z]*[xc]))`),
	pattern(`sort (.* )?(-[a-zA-Z]*o|--output)`),
	pattern(`(cp|install|ln) (.* )?(-[a-zA-Z]*t|--target)`),
	pattern(`curl (.* )?(-[a-zA-Z]*[dFToOK]|--(data|form|json|upload|output|remote-name|config))`),
	pattern(`wget `),
	pattern(`chmod .*(-\w*R|--recursive)`),
	pattern(`find .*-(delete|exec|execdir|ok|okdir|fprint\w*) `),
	pattern(`(sed|perl|ruby|gawk) (.* )?(-\w*i|--in-place)`),
	pattern(`(python[\d.]*|perl|ruby|node|php|lua|deno|bun) ((.* )?(-[a-zA-Z]?[cerpE]|--eval|eval|-) .*|$)`),
	pattern(`[gm]?awk .*(system|>|\|)`),
	pattern(`(npm|pnpm|yarn|cargo|twine|gem|mvn) .*\b(publish|unpublish|yank|upload|push|deploy) `),
	pattern(`(docker|podman|kubectl|helm|terraform|aws|gcloud|az|gh|glab) .*\b(rm|rmi|prune|delete\S*|destroy|apply|uninstall|down|kill|merge|terminate\S*|DELETE) `),
	pattern(`curl .*(-X ?|--request[ =]|--method[ =])(?i:delete|put|post|patch)`),
	pattern(`(psql|mysql|sqlite3|mongosh|redis-cli) .*(?i:drop|delete|truncate|flush)`),
}

var (
	// Of git's commands, aliases included, only these are known to lose nothing.
	harmlessGit = pattern(`git (--no-pager |-C \S+ )*((status|log|show|diff|blame|grep|ls-files|ls-tree|rev-parse|rev-list|describe|shortlog|cat-file|merge-base|add|commit|--version) .*|` +
		`(branch|tag|remote|stash list)( -[avrl]+| --list| --show-current)* $|(switch -c|checkout -b) \S+ $)`)
	harmfulGitOption = regexp.MustCompile(` (--amend|--output|--ext-diff|-O|--open-files)`)
	controlFile      = regexp.MustCompile(`(?i)(^|[/=])\.(git|orangu|agents|ssh)(/|$)|\.git(attributes|modules)|orangu\.(conf|baseline)`)
	shells           = []string{"sh", "bash", "zsh", "dash", "ksh", "fish"}
	wrappers         = strings.Fields("env command builtin exec nice nohup time timeout xargs stdbuf watch busybox flock ionice npx")
)

// Destructive reports whether a line, run in dir, may delete, overwrite, publish
// or change the system, names a private path, or cannot be read well enough to tell. It does not see
// into scripts, so it is a guard against mistakes and no sandbox.
func Destructive(line, dir string, private ...string) bool {
	for _, path := range append(private, "ORANGU_HOME") {
		if strings.Contains(line, strings.TrimPrefix(path, dir+"/")) {
			return true
		}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return true
	}
	found := false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			target := spelled(node.Word)
			truncates := slices.Contains([]string{">", ">|", "&>", "<>"}, node.Op.String()) || node.Op == syntax.DplOut && strings.Trim(target, "0123456789-") != ""
			appends := slices.Contains([]string{">>", "&>>"}, node.Op.String())
			found = found || controlFile.MatchString(target) || truncates && mayOverwrite(target, dir) || appends && leaves(target, dir)
		case *syntax.CallExpr:
			words := make([]string, len(node.Args))
			for i, word := range node.Args {
				words[i] = spelled(word)
			}
			found = found || len(words) > 0 && destructiveCall(words, dir)
			if len(words) > 0 && (words[0] == "cd" || words[0] == "pushd") {
				dir = unknown
			}
		}
		return !found
	})
	return found
}

func destructiveCall(words []string, dir string) bool {
	name, args := strings.ToLower(filepath.Base(words[0])), words[1:]
	call := strings.Join(slices.Concat([]string{name}, args), " ") + " "
	switch {
	case strings.Contains(words[0], unknown) && words[0] != "["+unknown || slices.ContainsFunc(args, controlFile.MatchString):
		return true
	case name == "git":
		return !harmlessGit.MatchString(call) || harmfulGitOption.MatchString(call)
	case slices.Contains(shells, name):
		if len(args) == 2 && strings.HasPrefix(args[0], "-") && strings.HasSuffix(args[0], "c") {
			return strings.Contains(args[1], unknown) || Destructive(args[1], dir)
		}
		return len(args) == 0 || strings.HasPrefix(args[0], "-") || strings.Contains(args[0], unknown) || strings.HasPrefix(args[0], "/dev/")
	case slices.Contains(wrappers, name):
		// Any of its words may be the program.
		for i, word := range args {
			if inner := append(strings.Fields(word), args[i+1:]...); len(inner) > 0 && !slices.Contains(wrappers, inner[0]) && destructiveCall(inner, dir) && word != "." {
				return true
			}
		}
		return false
	case slices.ContainsFunc(targets(name, args), func(target string) bool { return mayOverwrite(target, dir) }):
		return true
	}
	return slices.ContainsFunc(hazards, func(hazard *regexp.Regexp) bool { return hazard.MatchString(call) })
}

// targets are the files that a program writes, where its operands say so.
func targets(name string, args []string) []string {
	operands := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return strings.HasPrefix(word, "-") })
	switch name {
	case "tee":
		return operands
	case "cp", "install", "ln":
		return operands[max(len(operands)-1, 0):]
	}
	return nil
}

// leaves reports whether a path may lie outside dir, or is not known.
func leaves(path, dir string) bool {
	local := filepath.IsLocal(strings.TrimPrefix(path, dir+"/")) && !strings.Contains(dir+path, unknown)
	return !local && !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, path)
}

func mayOverwrite(path, dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, strings.TrimPrefix(path, dir+"/")))
	return leaves(path, dir) || !os.IsNotExist(err)
}

// spelled gives a word without its quotes.
func spelled(word *syntax.Word) string { return spelledParts(word.Parts, false) }

func spelledParts(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if text.WriteString(strings.ReplaceAll(part.Value, `\`, "")); !quoted && (strings.ContainsAny(part.Value, "*?[{") || strings.HasPrefix(part.Value, "~")) {
				text.WriteString(unknown)
			}
		case *syntax.SglQuoted:
			if text.WriteString(part.Value); part.Dollar {
				text.WriteString(unknown)
			}
		case *syntax.DblQuoted:
			text.WriteString(spelledParts(part.Parts, true))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}
