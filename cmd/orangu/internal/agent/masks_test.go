package agent

import (
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

func TestAnEditNeverAltersAPartOfASecret(t *testing.T) {
	key := secrettest.Random(12) + "db2by" + secrettest.Random(13)
	b := newBench(t, gittest.Files{"a.js": "db.by(2)\r\nconst secret = 'marmalade', apiKey = '" + key + "'\r\n"})
	b.want(`modify_file {"path":"a.js","edits":[{"old_string":"db","new_string":"conn","replace_all":true},`+
		`{"old_string":"by","new_string":"with"},{"old_string":"2","new_string":"3","replace_all":true}]}`, "Wrote")
	b.holds("a.js", "conn.with(3)\r\nconst secret = 'marmalade', apiKey = '"+key+"'\r\n")
	b.want(`modify_file {"path":"a.js","old_string":"marma","new_string":"x"}`, "not in the file")
}

func TestAnEditMayReplaceKeepOrMoveASecret(t *testing.T) {
	token := secrettest.Token()
	b := newBench(t, gittest.Files{"a.js": "password = 'marmalade'\ntoken = '" + token + "'\n"})
	b.want(`show_file {"path":"a.js"}`, "token = '[masked-by-orangu-2]'")
	b.want(`modify_file {"path":"a.js","old_string":"'[masked-by-orangu]'","new_string":"process.env.PASSWORD"}`, "Wrote")
	b.holds("a.js", "password = process.env.PASSWORD\ntoken = '"+token+"'\n")
	// The token keeps its number, though it is now the file's first secret.
	b.want(`create_file {"path":"a.js","content":"login('[masked-by-orangu-2]')\n"}`, "Wrote")
	b.holds("a.js", "login('"+token+"')\n")
}

func TestAMaskIsWrittenOnlyWhereItStaysHidden(t *testing.T) {
	b := newBench(t, gittest.Files{"a.js": "password = 'marmalade'\n", "b.js": "password = 'marzipan'\n"})
	b.want(`show_file {"path":"a.js"}`, "[masked-by-orangu]")
	b.want(`modify_file {"path":"b.js","old_string":"password","new_string":"pwd = '[masked-by-orangu]', password"}`, "must not be written")
	b.want(`modify_file {"path":"a.js","old_string":"password","new_string":"x"}`, "no longer known")
	b.want(`run_shell_command {"command":"echo [masked-by-orangu-2]"}`, "must not be written")
	b.holds("a.js", "password = 'marmalade'\n")
	b.holds("b.js", "password = 'marzipan'\n")
}

func TestAResumedConversationGivesNoOldMaskANewMeaning(t *testing.T) {
	b := newBench(t, gittest.Files{"a.js": "password = 'marmalade'\n"})
	b.Messages = []inference.Message{{Role: inference.User, Content: "Another file held [masked-by-orangu]."}}
	b.want(`show_file {"path":"a.js"}`, "[masked-by-orangu-2]")
}

func TestAValueStaysMaskedWhenACommandShowsItWithoutItsName(t *testing.T) {
	b := newBench(t, gittest.Files{"a.yml": "- name: DB_PASSWORD\n  value: Summer" + "2024x\n"})
	b.want(`run_shell_command {"command":"tail -n 1 a.yml"}`, "value: [masked-by-orangu]")
}
