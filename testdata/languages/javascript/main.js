import { helper as aid, Box } from "./util.js";
const util = require("./util");
export const run = (n) => {
  const box = new Box();
  return aid(n) + box.open();
};
function other(run) { return run() + util.helper(); }
