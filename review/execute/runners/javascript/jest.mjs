// Starts Jest, and is given Jest's folder and then its arguments. They are taken out of process.argv, since a test that
// runs in Jest's own process would see them, and a test of a command line may parse them.
import { createRequire } from 'node:module'
import { join } from 'node:path'

const [folder, ...args] = process.argv.splice(2)
process.argv[1] = join(folder, 'bin', 'jest.js')
process.env.NODE_ENV ??= 'test'
createRequire(import.meta.url)(folder).run(args)
