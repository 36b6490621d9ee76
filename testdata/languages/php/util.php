<?php
class Box { function open() { return $this->shut(); } function shut() { return 1; } }
function helper() { return 2; }
