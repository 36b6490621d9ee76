source ./util.sh
run() {
  helper 1
}
