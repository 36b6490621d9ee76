package change

import "testing"

func TestOnlyADrawingWithNothingToRunIsPlain(t *testing.T) {
	for text, want := range map[string]bool{
		`<svg xmlns="http://www.w3.org/2000/svg"><style>a{fill:red}</style><a href="https://example.com"/></svg>`: true,
		`<?xml version="1.0" encoding="iso-8859-1"?><!DOCTYPE svg PUBLIC "a" "b"><!-- made by hand --><svg/>`:     true,
		`<svg><image href="data:image/png;base64,AAAA"/></svg>`:                                                   true,
		"<svg>\r\n<text>onload, and javascript: as words</text>\r\n</svg>\r\n":                                    true,

		`<svg><SCRIPT>x()</SCRIPT></svg>`:                             false,
		`<svg xmlns:s="http://www.w3.org/2000/svg"><s:script/></svg>`: false,
		`<svg ONLOAD="x()"/>`:                                         false,
		`<svg><a href="java&#9;script&#58;x()"/></svg>`:               false,
		`<svg><set attributeName="href" to="javascript:x()"/></svg>`:  false,
		`<svg><set attributeName="onclick" to="x()"/></svg>`:          false,
		`<svg><use href="data:image/svg+xml;base64,AAAA"/></svg>`:     false,
		`<svg><foreignObject/></svg>`:                                 false,
		`<svg><meta xmlns="http://www.w3.org/1999/xhtml"/></svg>`:     false,
		`<?xml-stylesheet href="a.xsl"?><svg/>`:                       false,
		`<svg><?php x(); ?></svg>`:                                    false,
		`<!DOCTYPE svg [<!ATTLIST svg onload CDATA "x()">]><svg/>`:    false,
		"<svg/>\nrm -rf .":                                            false,
		`<svg/><svg/>`:                                                false,
		`<svg><a href=" JavaScript:x()"/></svg>`:                      false,
		`<svg><image href="data:text/html,x"/></svg>`:                 false,
		`<svg><iframe/></svg>`:                                        false,
		`<html/>`:                                                     false,
		`<svg>`:                                                       false,
		``:                                                            false,
	} {
		if got := isPlainDrawing(text); got != want {
			t.Errorf("%s: %v", text, got)
		}
	}
}
