export function helper(n) { return n; }
export class Box { open() { return this.shut(); } shut() { return 1; } }
