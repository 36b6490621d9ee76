package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/parse"
)

func read(tb testing.TB, name, source string) parse.File {
	tb.Helper()
	file := parse.ReadFile(name, source)
	if file.Omitted != "" {
		tb.Fatalf("%s is left out as %s", name, file.Omitted)
	}
	return file
}

// symbolsOf returns each symbol as "kind name first-last".
func symbolsOf(file parse.File) (symbols []string) {
	for _, symbol := range file.Symbols {
		symbols = append(symbols, fmt.Sprintf("%s %s %d-%d", symbol.Kind, symbol.FullName(), symbol.Line, symbol.EndLine))
	}
	return symbols
}

// callsOf returns each call as "caller: callee".
func callsOf(file parse.File) (calls []string) {
	for _, call := range file.Calls {
		caller := "outside"
		if call.From != parse.Outside {
			caller = file.Symbols[call.From].FullName()
		}
		calls = append(calls, fmt.Sprintf("%s: %s", caller, call.Callee))
	}
	return calls
}

// A sample is a small file, with all that it declares and calls.
type sample struct {
	source         string
	symbols, calls []string
}

// samples are by file name. Each has a function that calls tax, and where the language has them, a type with a method.
var samples = map[string]sample{
	"a.sh": {
		"total() {\n  tax \"$1\"\n}\nfunction pay {\n  total 3\n}\npay\n",
		[]string{"function total 1-3", "function pay 4-6"},
		[]string{"total: tax", "pay: total", "outside: pay"},
	},
	"a.c": {
		"struct cart { int sum; };\nstatic int *total(struct cart *c) {\n  return tax(c->sum);\n}\nint declared(void);\n",
		[]string{"type cart 1-1", "function total 2-4"},
		[]string{"total: tax"},
	},
	"a.cpp": {
		"class Cart {\n  int total() { return tax(1); }\n};\nvoid Cart::pay() {\n  shop::charge(this->total());\n}\n",
		[]string{"type Cart 1-3", "method Cart.total 2-2", "method Cart.pay 4-6"},
		[]string{"Cart.total: tax", "Cart.pay: shop .charge", "Cart.pay: Cart .total"},
	},
	"a.cs": {
		"class Cart {\n  Cart() { }\n  int Total() {\n    return Shop.Tax(new Rate());\n  }\n}\n",
		[]string{"type Cart 1-6", "method Cart.Cart 2-2", "method Cart.Total 3-5"},
		[]string{"Cart.Total: Shop .Tax", "Cart.Total: Rate"},
	},
	"a.ex": {
		"defmodule Shop.Cart do\n  def total(sum) when sum > 0 do\n    Shop.Rate.tax(sum)\n  end\n  defp pay(sum), do: total(sum)\nend\n",
		[]string{"type Cart 1-6", "method Cart.total 2-4", "method Cart.pay 5-5"},
		[]string{"Cart.total: Rate .tax", "Cart.pay: total"},
	},
	"a.go": {
		"package shop\ntype Cart[T any] struct{}\nfunc (c *Cart[T]) Total() int {\n\treturn tax[int](1)\n}\nvar first = pay()\nfunc pay() {}\n",
		[]string{"type Cart 2-2", "method Cart.Total 3-5", "function pay 7-7"},
		[]string{"Cart.Total: tax", "outside: pay"},
	},
	"A.java": {
		"class Cart {\n  Cart() { }\n  int total() {\n    return Shop.tax(new Rate());\n  }\n}\n",
		[]string{"type Cart 1-6", "method Cart.Cart 2-2", "method Cart.total 3-5"},
		[]string{"Cart.total: Shop .tax", "Cart.total: Rate"},
	},
	"a.js": {
		"class Cart {\n  total() { return tax(1) }\n}\nconst pay = () => new Cart()\nCart.prototype.empty = function () {}\n" +
			"module.exports.open = function () {}\nitems.map(item => item)\n",
		[]string{"type Cart 1-3", "method Cart.total 2-2", "function pay 4-4", "method Cart.empty 5-5", "function open 6-6"},
		[]string{"Cart.total: tax", "pay: Cart", "outside: items .map"},
	},
	"a.kt": {
		"class Cart {\n  fun total(): Int {\n    return Shop.tax(1)\n  }\n}\nfun pay() = Cart()\n",
		[]string{"type Cart 1-5", "method Cart.total 2-4", "function pay 6-6"},
		[]string{"Cart.total: Shop .tax", "pay: Cart"},
	},
	"a.lua": {
		"function Cart:total()\n  return shop.tax(1)\nend\n\nlocal function pay()\n  Cart:total()\nend\n",
		[]string{"method Cart.total 1-3", "function pay 5-7"},
		[]string{"Cart.total: shop .tax", "pay: Cart .total"},
	},
	"a.ml": {
		"type cart = int\nlet limit = 3\nlet total sum =\n  Shop.tax sum\nlet pay = fun sum -> total sum\n",
		[]string{"type cart 1-1", "function total 3-4", "function pay 5-5"},
		[]string{"total: Shop .tax", "pay: total"},
	},
	"a.php": {
		"<?php\nclass Cart {\n  function total() {\n    return Shop::tax($this->sum());\n  }\n}\nfunction pay() { return new Cart(); }\n",
		[]string{"type Cart 2-6", "method Cart.total 3-5", "function pay 7-7"},
		[]string{"Cart.total: Shop .tax", "Cart.total: Cart .sum", "pay: Cart"},
	},
	"a.py": {
		"class Cart:\n    def total(self):\n        return tax(self.sum())\n\nasync def pay():\n    await Cart().total()\n",
		[]string{"type Cart 1-3", "method Cart.total 2-3", "function pay 5-6"},
		[]string{"Cart.total: tax", "Cart.total: Cart .sum", "pay: Cart (0 .total", "pay: Cart"},
	},
	"a.rb": {
		"class Cart\n  def total\n    Shop.tax(1)\n  end\n  def self.open\n    pay(2)\n  end\nend\n",
		[]string{"type Cart 1-8", "method Cart.total 2-4", "method Cart.open 5-7"},
		[]string{"Cart.total: Shop .tax", "Cart.open: pay"},
	},
	"a.rs": {
		"struct Cart;\nimpl Sum for Cart {\n    fn total(&self) -> u8 {\n        shop::tax(self.sum())\n    }\n}\nfn pay() {}\n",
		[]string{"type Cart 1-1", "method Cart.total 3-5", "function pay 7-7"},
		[]string{"Cart.total: shop .tax", "Cart.total: Cart .sum"},
	},
	"a.scala": {
		"object Cart {\n  def total(): Int = {\n    Shop.tax(new Rate())\n  }\n}\n",
		[]string{"type Cart 1-5", "method Cart.total 2-4"},
		[]string{"Cart.total: Shop .tax", "Cart.total: Rate"},
	},
	"a.swift": {
		"struct Cart {\n  func total() -> Int {\n    return Shop.tax(1)\n  }\n}\nfunc pay() { Cart() }\n",
		[]string{"type Cart 1-5", "method Cart.total 2-4", "function pay 6-6"},
		[]string{"Cart.total: Shop .tax", "pay: Cart"},
	},
	"a.tsx": {
		"function Cart() {\n  return <div><Row sum={tax(1)} /><ui.button>Pay</ui.button></div>\n}\n",
		[]string{"function Cart 1-3"},
		[]string{"Cart: Row", "Cart: tax", "Cart: ui .button"},
	},
	"a.ts": {
		"interface Sum { total(): number }\nclass Cart {\n  total = (): number => tax(1)\n}\nexport function pay<T>(): void {}\n",
		[]string{"type Sum 1-1", "type Cart 2-4", "method Cart.total 3-3", "function pay 5-5"},
		[]string{"Cart.total: tax"},
	},
}

func TestEachLanguageGivesItsSymbolsAndCalls(t *testing.T) {
	for name, sample := range samples {
		t.Run(name, func(t *testing.T) {
			for saved, source := range map[string]string{
				"LF":                sample.source,
				"CRLF":              strings.ReplaceAll(sample.source, "\n", "\r\n"),
				"a byte order mark": "\uFEFF" + sample.source,
			} {
				file := read(t, name, source)
				wantList(t, "symbols, with "+saved, symbolsOf(file), sample.symbols)
				wantList(t, "calls, with "+saved, callsOf(file), sample.calls)
				if len(file.Shapes) != len(file.Symbols) || len(file.Results) != len(file.Symbols) {
					t.Errorf("%d symbols have %d shapes and %d results", len(file.Symbols), len(file.Shapes), len(file.Results))
				}
			}
		})
	}
}

func TestEveryLanguageHasASample(t *testing.T) {
	sampled := map[*parse.Language]bool{}
	for name := range samples {
		sampled[parse.LanguageOf(name)] = true
	}
	for _, language := range parse.Languages() {
		if !sampled[language] {
			t.Errorf("%s has no sample", language.Name)
		}
	}
}

func TestANestedFunctionIsNoMethodButKnowsSelf(t *testing.T) {
	file := read(t, "a.py", "class Cart:\n    def total(self):\n        def each():\n            self.sum()\n        each()\n")
	wantList(t, "symbols", symbolsOf(file), []string{"type Cart 1-5", "method Cart.total 2-5", "function each 3-4"})
	wantList(t, "calls", callsOf(file), []string{"each: Cart .sum", "Cart.total: each"})
	var parents []int
	for _, symbol := range file.Symbols {
		parents = append(parents, symbol.Parent)
	}
	wantList(t, "parents", parents, []int{parse.Outside, 0, 1})
}

func TestACallIsListedOnceForEachCaller(t *testing.T) {
	file := read(t, "a.go", "package a\nfunc f() { g(); g(); go func() { g() }() }\nfunc h() { g() }\n")
	wantList(t, "calls", callsOf(file), []string{"f: g", "h: g"})
}

func TestASymbolStartsAtTheCommentRightAboveIt(t *testing.T) {
	for name, test := range map[string]struct {
		file, source string
		want         int
	}{
		"none":                    {"a.go", "package a\n\nfunc f() {}\n", 3},
		"several lines":           {"a.go", "package a\n\n// One.\n// Two.\nfunc f() {}\n", 3},
		"a gap":                   {"a.go", "package a\n// Loose.\n\nfunc f() {}\n", 4},
		"a block":                 {"a.js", "let a\n/**\n * One.\n */\nexport function f() {}\n", 2},
		"in a class":              {"A.java", "class A {\n  int a;\n  // One.\n  void f() {}\n}\n", 3},
		"a doc comment":           {"a.rs", "use a;\n/// One.\n/// Two.\nfn f() {}\n", 2},
		"after another statement": {"a.go", "package a\nvar a = 1 // About a.\nfunc f() {}\n", 3},
	} {
		symbols := read(t, test.file, test.source).Symbols
		if got := symbols[len(symbols)-1].CommentLine; got != test.want {
			t.Errorf("%s: line %d, want %d", name, got, test.want)
		}
	}
}

func TestOnlyASignatureIsAnOverload(t *testing.T) {
	file := read(t, "a.py", "@overload\ndef f(a: int): ...\n@typing.overload\ndef f(a: str): ...\n@cache\ndef f(a): pass\n")
	var overloads []bool
	for _, symbol := range file.Symbols {
		overloads = append(overloads, symbol.Overload)
	}
	wantList(t, "overloads", overloads, []bool{true, true, false})
}

func TestResultsAreTheDeclaredTypesInOrder(t *testing.T) {
	for _, test := range []struct {
		file, source string
		want         []parse.Expression
	}{
		{"a.go", "package a\nfunc f() *shop.Cart {}", []parse.Expression{"shop .Cart"}},
		{"a.go", "package a\nfunc f() (a, b []Cart, err error) {}", []parse.Expression{"Cart [", "Cart [", "error"}},
		{"a.py", "def f() -> Cart: pass", []parse.Expression{"Cart"}},
		{"a.py", "def f(): return Cart()", []parse.Expression{parse.Unknown}},
		{"a.rs", "fn f() -> &Cart {}", []parse.Expression{"Cart"}},
		{"a.ts", "function f(): Cart {}", []parse.Expression{"Cart"}},
	} {
		wantList(t, test.source, read(t, test.file, test.source).Results[0], test.want)
	}
}

func TestASyntaxErrorCostsOnlyTheCodeThatItTouches(t *testing.T) {
	file := read(t, "a.go", "package shop\nfunc f() { g() }\nfunc broken() { x := := }\nfunc h() { g() }\n")
	wantList(t, "calls", callsOf(file), []string{"f: g", "h: g"})
	if file.Package != "shop" {
		t.Errorf("the package is %q", file.Package)
	}
}
