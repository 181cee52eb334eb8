// A vitest reporter. It runs in vitest's main process, and the tests in others.
import { writeFileSync } from 'fs';
import { createRequire } from 'module';
import { join } from 'path';
import { fileURLToPath } from 'url';

const require = createRequire(import.meta.url);
const { TITLE, verdict } = require('./canary.cjs');
const record = require('./record.cjs')();

const SETUP = fileURLToPath(new URL('vitest-setup.mjs', import.meta.url));
const STATUS = { pass: 'passed', fail: 'failed' };
const errorsOf = ({ result = {} }) => (result.errors || (result.error ? [result.error] : [])).map(textOf);
const textOf = (error) => String((error && (error.stack || error.message)) || error);

// The tests of a suite, in the form of jest's JSON report. Those that a failed `beforeAll` kept from running fail.
function testsOf(suite, ancestorTitles, faults, inherited = []) {
  const errors = [...inherited, ...errorsOf(suite)];
  return suite.tasks.flatMap((task) => {
    if (task.tasks) return testsOf(task, [...ancestorTitles, task.name], faults, errors);
    const { state, duration } = task.result || {};
    if (state === 'pass') faults.push(...errors);
    const status = task.fails && state === 'pass' ? 'skipped' : STATUS[state] || (errors.length ? 'failed' : 'skipped');
    const failureMessages = STATUS[state] ? errorsOf(task) : errors;
    return [{ ancestorTitles, title: task.name, status, failureMessages, duration }];
  });
}

function report(file, strays) {
  const canaries = file.tasks.filter((task) => task.name === TITLE);
  file.tasks = file.tasks.filter((task) => task.name !== TITLE);
  // vitest prints its summary after this, and should not count a file as failed for its canaries.
  const hasFailed = errorsOf(file).length || file.tasks.some(({ result }) => result && result.state === 'fail');
  if (!hasFailed && file.result.state === 'fail') file.result.state = 'pass';
  const faults = strays.map(textOf);
  const assertionResults = testsOf(file, [], faults);
  record({ report: { name: file.filepath, assertionResults, message: errorsOf(file).join('\n') } });
  // The set-up file has a suite of its own, in which it declares the canaries.
  const outcomes = canaries.flatMap((suite) => testsOf(suite, [], [])).map((test) => test.status);
  const silenced = faults.find((text) => text.includes(`${TITLE}: `));
  const tampered = silenced ? silenced.split(`${TITLE}: `)[1].split('\n')[0] : verdict(2, outcomes);
  const passes = assertionResults.some((test) => test.status === 'passed');
  if (passes && (faults.length || tampered)) record({ file: file.filepath, fault: faults[0], tampered });
}

// Vite serves the browser only what lies in the project.
function pageSetup({ root }) {
  const file = join(root, `.${TITLE}.mjs`);
  writeFileSync(file, `import * as vitest from 'vitest';\n${require('./bundle.cjs')('./vitest-canary.cjs')}(vitest);\n`);
  return file;
}

export default class Reporter {
  onInit(vitest) {
    this.config = vitest.config;
    for (const config of new Set([vitest, ...(vitest.projects || [])].map((project) => project.config))) {
      const setup = process.env.SWESTREAM_BROWSER && config.browser && config.browser.enabled ? pageSetup(config) : SETUP;
      if (!config.setupFiles.includes(setup)) config.setupFiles.push(setup);
      // The compiler would check the whole project in every run, and report each test a second time.
      if (config.typecheck) config.typecheck.enabled = false;
    }
    record({ at: null });
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    const strays = this.config.dangerouslyIgnoreUnhandledErrors ? [] : errors;
    // Older releases give the path from their project's root.
    const isIn = (error, { filepath }) => Boolean(error) && `/${filepath}`.endsWith(`/${error.VITEST_TEST_PATH}`);
    const ended = files.filter((file) => file.result && !['run', 'queued'].includes(file.result.state));
    // An error that names no file, as when a worker dies, is placed by running fewer files.
    const unplaced = strays.filter((error) => !files.some((file) => isIn(error, file)));
    if (unplaced.length && files.length > 1 && ended.length === files.length) return;
    for (const file of ended) {
      report(file, strays.filter((error) => isIn(error, file) || files.length === 1));
    }
    if (!unplaced.length) record({ finished: true });
  }
}
