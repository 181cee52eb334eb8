// A mocha reporter. It also keeps mocha to the chosen files, which the project's `spec` setting would add to.
const { readFileSync } = require('fs');
const { resolve } = require('path');
const explain = require('./explain.cjs');
const record = require('./record.cjs');

const loaded = require(process.env.SWESTREAM_RUNNER);
const Mocha = loaded.default || loaded;
const chosen = JSON.parse(process.env.SWESTREAM_FILES);
const names = JSON.parse(readFileSync(process.env.SWESTREAM_NAMES, 'utf8'));
const later = setImmediate;
const exit = process.exit.bind(process);

const isWanted = (file) =>
  chosen.includes(resolve(file)) || !/^\s*(describe|it|suite|test)\s*\(/m.test(readFileSync(file, 'utf8'));

for (const name of ['loadFiles', 'loadFilesAsync']) {
  const load = Mocha.prototype[name];
  if (load) {
    Mocha.prototype[name] = function (...args) {
      this.files = this.files.filter(isWanted);
      this.suite.bail(false);
      return load.apply(this, args);
    };
  }
}

const titles = (node) => (node.parent ? [...titles(node.parent), node.title] : []);
const note = (test, outcome, error, message = error && explain(error)) =>
  record({
    file: test.file || test.parent.file,
    titles: titles(test),
    outcome,
    error: error && String(error.message),
    message,
    ms: test.duration,
  });

// Mocha runs no hook of a suite that is left with no test.
function keepOnly(wanted, suite) {
  suite.tests = suite.tests.filter((test) => wanted.has(titles(test).join(' > ')));
  suite.suites.forEach((inner) => keepOnly(wanted, inner));
}

module.exports = function Reporter(runner, options) {
  record({ loaded: true });
  if (names) runner.on('start', () => keepOnly(new Set(names), runner.suite));
  runner.on('pass', (test) => note(test, 'passed'));
  runner.on('pending', (test) => note(test, 'skipped'));
  runner.on('fail', (failed, error) => {
    if (failed.type === 'test') note(failed, 'failed', error);
    if (failed.type !== 'hook') return;
    // Mocha says nothing of the tests that a failed hook keeps from running.
    const current = failed.ctx && failed.ctx.currentTest;
    const blamed = /^"before all"/.test(failed.title) ? (test) => !test.state : (test) => test === current;
    failed.parent.eachTest((test) => blamed(test) && !test.pending && note(test, 'failed', error));
  });
  let running;
  runner.on('test', (test) => (running = test));
  runner.on('test end', () => (running = undefined));
  process.on('exit', () => running && note(running, 'failed', undefined, 'The process ended during this test.'));
  runner.on('end', () => {
    record({ finished: true });
    later(() => exit());
  });
  return new Mocha.reporters.Dot(runner, options);
};
