package main

import "example.com/app/util"

func run(helper func()) {
	helper()
	box, _ := util.New()
	box.Open()
}

func helper() {}
