export class Box { open = (): number => 1; }
export function helper(): number { return 2; }
