package parse_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/parse"
)

// importsOf returns each import as "path#member as name", with only the parts that it has, and then its flags.
// A script's statement also imports its bare path. That is left out where it has names, which say as much.
func importsOf(file parse.File) (imports []string) {
	for _, imported := range file.Imports {
		namesSome := func(other parse.Import) bool { return other.Path == imported.Path && other.Name != "" }
		if imported.Name == "" && slices.ContainsFunc(file.Imports, namesSome) {
			continue
		}
		text := imported.Path
		if imported.Member != "" {
			text += "#" + imported.Member
		}
		if imported.Name != "" {
			text += " as " + imported.Name
		}
		if imported.IsDefault {
			text += ", default"
		}
		if imported.IsPassedOn {
			text += ", passed on"
		}
		imports = append(imports, text)
	}
	return imports
}

func TestImports(t *testing.T) {
	for file, sources := range map[string]map[string][]string{
		"a.go": {
			`import "example.com/shop"`:                   {"example.com/shop"},
			"import (\n\tm \"a/money\"\n\t. \"a/tax\"\n)": {"a/money as m", "a/tax as *"},
			`import _ "embed"`:                            {"embed as _"},
			"import `a/shop`":                             {"a/shop"},
			"import s `a/shop`":                           {"a/shop as s"},
		},
		"a.py": {
			"import shop.cart, money as m":                    {"shop/cart as shop.cart", "money as m"},
			"from shop.cart import total, pay as p":           {"shop/cart#total as total", "shop/cart#pay as p"},
			"from shop import *":                              {"shop as *"},
			"from . import cart":                              {"./#cart as cart"},
			"from ...shop import cart":                        {"./../../shop#cart as cart"},
			"from shop import (\n  total,  # a, b\n  pay,\n)": {"shop#total as total", "shop#pay as pay"},
			"from shop import total, \\\n  pay":               {"shop#total as total", "shop#pay as pay"},
			"def f():\n    import shop":                       {"shop as shop"},
		},
		"a.ts": {
			`import "./shop"`:                             {"./shop"},
			`import Cart from './shop'`:                   {"./shop#Cart as Cart, default"},
			`import * as shop from "./shop"`:              {"./shop as shop"},
			`import Cart, { pay as p } from "./shop"`:     {"./shop#Cart as Cart, default", "./shop#pay as p"},
			`import type { Cart } from "./shop"`:          {"./shop#Cart as Cart"},
			`import { type Cart, pay } from "./shop"`:     {"./shop#Cart as Cart", "./shop#pay as pay"},
			`export { pay as p } from "./shop"`:           {"./shop#pay as p, passed on"},
			`export * from "./shop"`:                      {"./shop as *, passed on"},
			`export * as shop from "./shop"`:              {"./shop as shop, passed on"},
			`export const path = "./shop"`:                nil,
			`import { /* old */ pay } from "./shop"`:      {"./shop#pay as pay"},
			`import { pay } from "https://a.example/b#c"`: {"https://a.example/b#c#pay as pay"},

			"import {\n  pay, // the \"new\" one\n  total,\n} from './shop'": {"./shop#pay as pay", "./shop#total as total"},
		},
		"a.js": {
			`const shop = require("./shop")`:              {"./shop as shop"},
			`const importer = require("./shop")`:          {"./shop as importer"},
			`const { total, pay: p } = require("./shop")`: {"./shop#total as total", "./shop#pay as p"},
			`const shop = load("./shop")`:                 nil,
		},
		"a.rs": {
			"use crate::shop::Cart;":                           {"shop/Cart as Cart"},
			"pub(crate) use super::shop::*;":                   {"shop as *"},
			"use shop::{self, Cart as C, tax::rate};":          {"shop as shop", "shop/Cart as C", "shop/tax/rate as rate"},
			"use shop::{tax::{rate, zone}, Cart};":             {"shop/tax/rate as rate", "shop/tax/zone as zone", "shop/Cart as Cart"},
			"use shop::{\n    /// Old.\n    Cart, // a, b\n};": {"shop/Cart as Cart"},
			"use my_crate::Cart;":                              {"my_crate/Cart as Cart"},
		},
		"A.java": {
			"import shop.Cart;":              {"shop/Cart as Cart"},
			"import shop.*;":                 {"shop as *"},
			"import static shop.Cart.total;": {"shop/Cart/total as total"},
		},
		"a.kt": {
			"import shop.Cart as C":                        {"shop/Cart as C"},
			"import shop.Cart\n\n/** Pays. */\nfun f() {}": {"shop/Cart as Cart"},
		},
		"a.scala": {"import shop.{Cart => C, Till}\nimport tax._": {"shop/Cart as C", "shop/Till as Till", "tax as *"}},
		"a.cs":    {"global using Shop.Tax;": {"Shop/Tax as Tax"}},
		"a.php":   {`<?php use Shop\{Cart, Till as T}; use function Tax\rate;`: {"Shop/Cart as Cart", "Shop/Till as T", "Tax/rate as rate"}},
		"a.swift": {"import Shop": {"Shop as Shop"}},
		"a.ex":    {"alias Shop.{Cart, Till}\nimport Tax": {"Shop/Cart as Cart", "Shop/Till as Till", "Tax as Tax"}},
		"a.c":     {"#include \"shop/cart.h\"\n#include <stdio.h> // for printf": {"shop/cart.h", "stdio.h"}},
		"a.sh":    {"source ./shop.sh\n. \"lib/tax.sh\"": {"./shop.sh", "lib/tax.sh"}},
		"a.rb":    {"require 'shop'\nrequire_relative \"tax\"": {"shop", "tax"}},
		"a.lua":   {`local cart = require("shop.cart")`: {"shop/cart as cart"}},
		"a.ml":    {"open Shop": {"shop as *"}},
	} {
		t.Run(file, func(t *testing.T) {
			for source, want := range sources {
				for _, ending := range []string{"\n", "\r\n"} {
					saved := strings.ReplaceAll(source+"\n", "\n", ending)
					wantList(t, saved, importsOf(read(t, file, saved)), want)
				}
			}
		})
	}
}
