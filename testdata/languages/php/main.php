<?php
function run(Box $box) {
  return $box->open() + helper();
}
