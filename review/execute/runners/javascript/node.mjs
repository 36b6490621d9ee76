// Runs test files with node:test, and writes one report in Jest's form. It is started with the report's path, the number
// of Node's options, those options, and the files. Node loads it a second time, as the reporter of each run.
//
// Each file has a run of its own, since Node does not say which file has run a test that a helper declares.
import { spawn } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import * as os from 'node:os'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { inspect } from 'node:util'

// Starts the reporter's line, since whatever the project's options load may print too.
const mark = '\norangu-report:'

export default async function* reporter(events) {
  const file = { cases: [], output: '', broken: false }
  const titles = []
  // For each depth, how many cases there were when its test started.
  const starts = []
  for await (const { type, data } of events) {
    if (type === 'test:stdout' || type === 'test:stderr') {
      file.output += data.message
    } else if (type === 'test:diagnostic' && /^(Error|Warning):/.test(data.message)) {
      file.output += data.message + '\n'
    } else if (type === 'test:start') {
      titles.splice(data.nesting, Infinity, data.name)
      starts[data.nesting] = file.cases.length
    } else if (type === 'test:pass' || type === 'test:fail') {
      record(file, titles.slice(0, data.nesting), file.cases.slice(starts[data.nesting]), type === 'test:fail', data)
    }
  }
  yield mark + JSON.stringify(file) + '\n'
}

function record(file, ancestorTitles, children, hasFailed, data) {
  const error = data.details?.error
  const message = hasFailed ? (typeof error?.cause === 'string' ? error.cause : inspect(error?.cause ?? error)) : ''
  // Node reports the file itself if it has no test, or if it fails outside its tests.
  if (data.nesting === 0 && resolve(data.name) === process.env.ORANGU_TEST_FILE) {
    file.broken ||= hasFailed
    file.output += message
    return
  }
  if (data.details?.type === 'suite') {
    // A suite that fails by itself, as in a hook, holds the reason why its tests were cancelled.
    if (hasFailed && error?.failureType !== 'subtestsFailed') {
      const failed = children.filter((child) => child.status === 'failed')
      failed.forEach((child) => child.failureMessages.push(message))
      file.broken ||= failed.length === 0
      file.output += message
    }
    return
  }
  const isExcused = [data.skip, data.todo].some((reason) => reason !== undefined && reason !== false)
  const isInFile = [process.env.ORANGU_TEST_FILE, 'file://' + process.env.ORANGU_TEST_FILE].includes(data.file)
  file.cases.push({
    ancestorTitles,
    title: data.name,
    status: isExcused ? 'skipped' : hasFailed ? 'failed' : 'passed',
    failureMessages: [message],
    location: { line: isInFile ? data.line : 0 },
  })
}

function run(options, file) {
  // Since version 21, Node takes each file for a glob.
  const pattern = parseInt(process.versions.node) >= 21 ? file.replace(/[[\]*?()]/g, '[$&]') : file
  const child = spawn(process.execPath, [...options, '--test', '--test-reporter=' + fileURLToPath(import.meta.url), pattern], {
    env: { ...process.env, ORANGU_TEST_FILE: resolve(file) },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  let stdout = ''
  let stderr = ''
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text))
  return new Promise((done) => {
    child.on('close', (status) => {
      const at = stdout.lastIndexOf(mark)
      const result = at < 0 ? { cases: [], output: stdout + stderr, broken: true } : JSON.parse(stdout.slice(at + mark.length).split('\n')[0])
      const isUnexplained = status !== 0 && !result.cases.some((next) => next.status === 'failed')
      const broken = result.broken || isUnexplained
      // A script that does without node:test is a test itself, if it can fail.
      const isScript = (source) => !source.includes('node:test') && /assert|expect|throw|exit/i.test(source)
      if (!broken && result.cases.length === 0 && isScript(readFileSync(file, 'utf8'))) {
        result.cases.push({ title: 'the file', status: 'passed' })
      }
      done({ name: resolve(file), status: broken ? 'failed' : 'passed', message: broken ? result.output : '', assertionResults: result.cases })
    })
  })
}

if (!process.env.ORANGU_TEST_FILE) {
  const [report, count, ...rest] = process.argv.slice(2)
  const options = rest.splice(0, Number(count))
  const testResults = []
  const work = async () => {
    while (rest.length > 0) {
      testResults.push(await run(options, rest.shift()))
    }
  }
  const workers = options.includes('--test-concurrency=1') ? 1 : Math.max(1, (os.availableParallelism?.() ?? 2) - 1)
  await Promise.all(Array.from({ length: workers }, work))
  writeFileSync(report, JSON.stringify({ testResults }))
}
