import * as util from "./util";
interface Named { name: string }
export const run = async (box: util.Box): Promise<number> => box.open() + util.helper();
