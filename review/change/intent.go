package change

import "strings"

// CutMark ends a text of the author's that was too long to show.
const CutMark = "[cut here: the rest is too long to show]"

// Intent is what the author says that a change is for. It is untrusted, and excuses nothing.
type Intent struct {
	// Title is that of the request, or else the subject of the branch's first commit.
	Title       string
	Description string
	// Commits holds the message of each commit, the oldest first.
	Commits []string
}

// Within cuts the description to at most this many bytes, and all the commits' messages to as many again.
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

// Map gives the intent with each of its texts put through a function.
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
