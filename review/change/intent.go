package change

import "strings"

// CutMark is appended to an author's text that was truncated.
const CutMark = "[cut here: the rest is too long to show]"

// Intent is the author's description of what a change is for. It is untrusted, and never excuses a finding.
type Intent struct {
	// Title is the pull request's title, or else the subject of the branch's first commit.
	Title       string
	Description string
	// Commits lists the message of each commit, the oldest first.
	Commits []string
}

// Within truncates the description to the given number of bytes, and the commit messages to about that many in total.
func (i Intent) Within(bytes int) Intent {
	const titleBytes = 300
	within := Intent{Title: cut(i.Title, titleBytes), Description: cut(i.Description, bytes)}
	// One long message must not crowd out the subjects of the rest.
	each := max(bytes/max(len(i.Commits), 1), min(titleBytes, bytes))
	for _, message := range i.Commits {
		if bytes <= 0 {
			within.Commits = append(within.Commits, CutMark)
			break
		}
		message = cut(message, each)
		within.Commits = append(within.Commits, message)
		bytes -= len(message)
	}
	return within
}

// Map returns the intent with a function applied to each of its texts.
func (i Intent) Map(through func(string) string) Intent {
	return Intent{Title: through(i.Title), Description: through(i.Description), Commits: mapLines(i.Commits, through)}
}

func cut(text string, bytes int) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "\n" + CutMark
}
