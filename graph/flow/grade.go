package flow

// This file decides how sure it is that data at a sink is a fault.

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// grade is how sure it is that data at a sink is a fault.
type grade uint8

const (
	harmless grade = iota
	doubtful
	certain
)

func (s *Sink) grade(t taint, whole string) grade {
	if !s.isHarmedBy(t) || s.Text.Regexp != nil && !s.Text.MatchString(whole) {
		return harmless
	}
	switch {
	case s.Weakness == SQLInjection && s.Blocks == unset:
		return gradeInSQL(t)
	case s.Weakness == MarkupInjection && s.Advises != unset && isPlainText(t), s.admits(cmp.Or(s.Blocks, fromRequest), t):
		return certain
	case s.admits(s.Advises, t):
		return doubtful
	default:
		return harmless
	}
}

func (s *Sink) admits(least level, t taint) bool {
	switch least {
	case fromRequest:
		return t.origin == Request
	case whenBuilt:
		// With no literal text before it, the parameter is the entire command or markup, which the caller intends.
		follows := strings.Trim(t.before, hole+" ") != "" && (s.Weakness != MarkupInjection || strings.Contains(t.before, "<"))
		return t.origin == Request || t.origin == Parameter && t.kind == text && follows
	case fromParameter:
		return t.origin >= Parameter
	case whenStored:
		return t.origin == Request || isStored(t)
	case fromVariable:
		return true
	default:
		return false
	}
}

// isPlainText reports whether data that is rendered as markup is known to be plain text.
func isPlainText(t taint) bool {
	return t.isPlainText && (t.origin > Variable || isStored(t) && t.joinedAt == nil)
}

// madeMarkup matches the names of what is meant to be markup.
var madeMarkup = regexp.MustCompile(`(?i)html|links|render|markup|slot`)

// isStored reports whether data is read as a.b, which Ruby writes as a call.
func isStored(t taint) bool {
	read := t.source
	if read.Op == ir.Call && len(read.Items) == 0 {
		read = read.Of
	}
	return read.Op == ir.Member && (read.Of.Op == ir.Name || read.Of.Op == ir.Member) && !madeMarkup.MatchString(t.key)
}

// opensHost matches the start of an address after which the host is still to be chosen.
var opensHost = regexp.MustCompile(`^(?i)(location: *|redirect:)?(([a-z]+:)?//)?$`)

// ownAddress matches the keys of request fields that a browser fills in with this site's address or the referrer.
var ownAddress = regexp.MustCompile(`(?i)referr?er|(headers?|meta|server)\.([\w-]*[-_])?(host|origin|proto|uri|self)$`)

// isHarmedBy reports whether the taint can harm this sink, given its kind and the text that precedes it.
func (s *Sink) isHarmedBy(t taint) bool {
	switch s.Weakness {
	case MassAssignment:
		return t.kind == body
	case OpenRedirect, RequestForgery:
		return t.kind != object && opensHost.MatchString(t.before) && !ownAddress.MatchString(t.key)
	case Deserialisation:
		return true
	default:
		return t.kind != object
	}
}

// These match the SQL just before some data. sqlString matches if the data is in a quoted string, and sqlValue if it is
// an unquoted value.
var (
	sqlString = regexp.MustCompile(`(?i)([=<(,]|[^->]>|\b(i?like|between|and|then|interval))\s*[EN]?'%{0,2}$|(=|\blike)\s*"%{0,2}$`)
	sqlValue  = regexp.MustCompile(`(?i)(\b(where|and|or|set|having)\s+\(?[\pL\w."\x60]+\s*(=|<>|!=|<=?|>=?|\si?like|\sin\s*\()|\bvalues\s*\(([^)]*,)?)\s*$`)
)

// gradeInSQL grades data by its position in the statement. Table names and clauses are often built from variables for
// good reason. A value never needs to be, since it can be a bound parameter.
func gradeInSQL(t taint) grade {
	isString := sqlString.MatchString(t.before)
	switch {
	case t.origin == Request && (t.kind != field || isString):
		return certain
	case t.origin == Parameter && (isString || t.kind != field && sqlValue.MatchString(t.before)):
		return certain
	case t.origin == Request, isString:
		return doubtful
	default:
		return harmless
	}
}
