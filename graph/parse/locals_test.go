package parse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/parse"
)

// receiversOfPay returns, for each call of a member named pay, how its receiver is reached.
func receiversOfPay(file parse.File) (receivers []string) {
	for _, call := range file.Calls {
		if receiver, isPay := strings.CutSuffix(string(call.Callee), " .pay"); isPay {
			receivers = append(receivers, receiver)
		}
	}
	return receivers
}

func TestALocalInGoStandsForWhatItWasGiven(t *testing.T) {
	for function, want := range map[string][]string{
		"f(c *shop.Cart) { c.pay() }":                         {"shop .Cart"},
		"(c Cart) f() { c.owner.pay() }":                      {"Cart .owner"},
		"f() { var a, c Cart; c.pay() }":                      {"Cart"},
		"f() { c := &Cart{}; c.pay() }":                       {"Cart"},
		"f() { c := new(Cart); c.pay() }":                     {"Cart"},
		"f() { a, c := Till{}, Cart{}; c.pay() }":             {"Cart"},
		"f() { c := shop.Open(); d := c; d.pay() }":           {"shop .Open (0"},
		"f() { c := open[int](1); c.pay() }":                  {"open (0"},
		"f() { a, c := open(); c.pay() }":                     {"open (1"},
		"f(v any) { c, ok := v.(Cart); c.pay(); ok.pay() }":   {"Cart", "?"},
		"f(all map[int]Cart) { all[1].pay() }":                {"Cart [ ]"},
		"f(all []Cart) { all[1:][0].pay() }":                  {"Cart [ ]"},
		"f(all ...Cart) { for _, c := range all { c.pay() }}": {"Cart [ ]"},
		"f(all []Cart) { for i := range all { i.pay() } }":    {"?"},
		"f(self Cart) { self.pay() }":                         {"Cart"},
		"f() { shop.pay() }":                                  {"shop"},

		"f(v any) { switch c := v.(type) { case Cart: c.pay(); case Till: c.pay(); case A, B: c.pay() } }": {"Cart", "Till", "?"},
	} {
		wantList(t, function, receiversOfPay(read(t, "a.go", "package a\nfunc "+function)), want)
	}
}

func TestALocalIsVisibleOnlyInItsScope(t *testing.T) {
	for _, test := range []struct {
		file, source string
		want         []string
	}{
		{"a.go", "package a\nfunc f(c Cart) { { c := Till{}; c.pay() }; c.pay() }", []string{"Till", "Cart"}},
		{"a.go", "package a\nfunc f() { if c := open(); ok { c.pay() }; c.pay() }", []string{"open (0", "c"}},
		{"a.go", "package a\nfunc f() { shop := shop.pay(); shop.pay() }", []string{"shop", "shop .pay (0"}},
		{"a.go", "package a\nfunc f(c Cart) {}\nfunc g() { c.pay() }", []string{"c"}},
		{"a.go", "package a\nfunc f(c Cart) { g(func(c Till) { c.pay() }); c.pay() }", []string{"Till", "Cart"}},
		{"a.py", "def f(shop):\n    shop.pay()\ndef g():\n    shop.pay()\n", []string{"?", "shop"}},
		{"a.py", "def f():\n    c = Cart()\n    c.pay()\n    c = Till()\n    c.pay()\n", []string{"Cart (0", "Till (0"}},
		{"a.py", "def f():\n    if a:\n        c = Cart()\n    c.pay()\n", []string{"Cart (0"}},
		{"a.js", "function f() { { const c = new Cart(); c.pay() } c.pay() }", []string{"Cart (0", "c"}},
		{"a.js", "function f() { all.map(shop => shop.pay()); shop.pay() }", []string{"?", "shop"}},
		{"a.rs", "fn f(c: Cart) { let c = c.till(); c.pay(); }", []string{"Cart .till (0"}},
	} {
		wantList(t, test.source, receiversOfPay(read(t, test.file, test.source)), test.want)
	}
}

// Each source has a parameter of the type Cart, and then a local that is set to a new Till.
func TestEachLanguageFollowsParametersAndLocals(t *testing.T) {
	for file, source := range map[string]string{
		"a.cpp":   "void f(Cart *c) { c->pay(); auto t = new Till(); t->pay(); }",
		"a.cs":    "class A { void f(Cart c) { c.pay(); var t = new Till(); t.pay(); } }",
		"A.java":  "class A { void f(Cart c) { c.pay(); var t = new Till(); t.pay(); } }",
		"a.kt":    "fun f(c: Cart) {\n  c.pay()\n  val t = Till()\n  t.pay()\n}\n",
		"a.php":   "<?php function f(Cart $c) { $c->pay(); $t = new Till(); $t->pay(); }",
		"a.py":    "def f(c: Cart):\n    c.pay()\n    t = Till()\n    t.pay()\n",
		"a.rs":    "fn f(c: &mut Cart) { c.pay(); let t = Till(); t.pay(); }",
		"a.scala": "def f(c: Cart) = {\n  c.pay()\n  val t = new Till()\n  t.pay()\n}\n",
		"a.swift": "func f(c: Cart) {\n  c.pay()\n  let t = Till()\n  t.pay()\n}\n",
		"a.ts":    "function f(c: Cart) { c.pay(); const t = new Till(); t.pay() }",
	} {
		wantList(t, file, receiversOfPay(read(t, file, source)), []string{"Cart", "Till (0"})
	}
}

func TestWhatIsNamedOutsideFunctionsIsABinding(t *testing.T) {
	for _, test := range []struct {
		file, source string
		// want holds "owner.name = type".
		want []string
	}{
		{"a.go", "package a\nvar till = open()\nfunc f() { var local Cart }", []string{".till = open (0"}},
		{"a.go", "package a\ntype Cart struct { *shop.Base; items []Item }", []string{"Cart. = shop .Base", "Cart.Base = shop .Base", "Cart.items = Item ["}},
		{"a.go", "package a\ntype Carts []Cart", []string{"Carts. = Cart ["}},
		{"a.py", "class Cart(Base, shop.Sum):\n    def f(self):\n        self.till = Till()\n", []string{"Cart. = Base", "Cart. = shop .Sum", "Cart.till = Till (0"}},
		{"A.java", "class Cart extends Base { Till till; void f() { Item local; } }", []string{"Cart. = Base", "Cart.till = Till"}},
		{"a.ts", "class Cart extends Base { till: Till }", []string{"Cart. = Base", "Cart.till = Till"}},
		{"a.js", "export default function open() {}", []string{".default = open"}},
		{"a.js", "export default Cart", []string{".default = Cart"}},
		{"a.js", "export function open() {}", nil},
	} {
		var got []string
		for _, binding := range read(t, test.file, test.source).Bindings {
			got = append(got, fmt.Sprintf("%s.%s = %s", binding.Owner, binding.Name, binding.Type))
		}
		wantList(t, test.source, got, test.want)
	}
}

func TestAnExpressionIsANameAndSteps(t *testing.T) {
	name, steps := parse.Expression("shop .Open (0 ] .pay").Parts()
	wantList(t, "parts", append([]string{name}, slices.Collect(steps)...), []string{"shop", ".Open", "(0", "]", ".pay"})
}

// Without a bound, the calls of a file would take memory by the square of its size.
func TestALongChainIsForgottenButItsLastCallCounts(t *testing.T) {
	for name, body := range map[string]string{
		"of locals":  "c := open()\n" + strings.Repeat("c := c.next()\n", 1000) + "c.pay()",
		"of members": "open()" + strings.Repeat(".\nnext()", 1000) + ".pay()",
	} {
		file := read(t, "a.go", "package a\nfunc f() {\n"+body+"\n}")
		if got := receiversOfPay(file); len(got) != 1 || !strings.HasPrefix(got[0], string(parse.Unknown)) {
			t.Errorf("a chain %s gives %q", name, got)
		}
		for _, call := range file.Calls {
			if len(call.Callee) > 400 {
				t.Fatalf("a chain %s gives a callee of %d bytes", name, len(call.Callee))
			}
		}
	}
}
