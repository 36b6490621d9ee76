helper() { echo "$1"; }
