// A mocha reporter. It also adds the canaries, and keeps mocha to the chosen files, which `spec` would add to.
const { readFileSync } = require('fs');
const { resolve } = require('path');
const canary = require('./canary.cjs');
const explain = require('./explain.cjs');
const record = require('./record.cjs')();

const loaded = require(process.env.SWESTREAM_RUNNER);
const Mocha = loaded.default || loaded;
// For each file, the names of the tests to run, or null for all.
const chosen = JSON.parse(readFileSync(process.env.SWESTREAM_FILES, 'utf8'));
const later = setImmediate;
const exit = process.exit.bind(process);

const isWanted = (file) =>
  resolve(file) in chosen || !/^\s*(describe|it|suite|test)\s*\(/m.test(readFileSync(file, 'utf8'));
const titles = (node) => (node.parent ? [...titles(node.parent), node.title] : []);
const fileOf = (node) => node.file || (node.parent && node.parent.file);
const isCanary = (node) => titles(node).includes(canary.TITLE);

function testsOf(suite) {
  const tests = [];
  suite.eachTest((test) => tests.push(test));
  return tests;
}

function addCanaries(root, file) {
  const { describe, it, test, before } = global;
  const earlier = root.total();
  const declared = canary.declare({ describe, it: it || test, before }, file);
  const tampered = canary.verdict(declared, Array(root.total() - earlier).fill('declared'));
  if (tampered) record({ file, tampered });
}

for (const name of ['loadFiles', 'loadFilesAsync']) {
  const load = Mocha.prototype[name];
  if (load && record) {
    Mocha.prototype[name] = function (...args) {
      this.files = this.files.filter(isWanted);
      this.suite.bail(false);
      this.suite.on('pre-require', (_, file) => record({ at: file }));
      this.suite.on('post-require', (_, file) => file in chosen && addCanaries(this.suite, file));
      return load.apply(this, args);
    };
  }
}

function note(test, outcome, error, message = error && explain(error)) {
  const file = fileOf(test);
  if (!isCanary(test)) {
    record({ file, titles: titles(test), outcome, error: error && String(error.message), message, ms: test.duration });
  } else if (outcome === 'passed') {
    record({ file, tampered: canary.verdict(0, [outcome]) });
  }
}

// Mocha runs no hook of a suite that is left with no test.
function keepChosen(suite) {
  suite.tests = suite.tests.filter((test) => {
    const names = chosen[fileOf(test)];
    return !names || isCanary(test) || names.includes(titles(test).join(' > '));
  });
  suite.suites.forEach(keepChosen);
}

// Mocha says nothing of the tests that a failed hook keeps from running, nor of those that it should undo.
function noteHook(hook, error) {
  if (/^"after all"/.test(hook.title) || isCanary(hook)) return record({ file: hook.parent.file, fault: explain(error) });
  const current = hook.ctx && hook.ctx.currentTest;
  const blamed = /^"before all"/.test(hook.title) ? (test) => !test.state : (test) => test === current;
  for (const test of testsOf(hook.parent)) if (blamed(test) && !test.pending) note(test, 'failed', error);
}

module.exports = function Reporter(runner, options) {
  let running, file;
  const reach = (node) => fileOf(node) && fileOf(node) !== file && record({ at: (file = fileOf(node)) });
  runner.on('start', () => keepChosen(runner.suite));
  runner.on('suite', reach);
  runner.on('test', (test) => reach((running = test)));
  runner.on('test end', () => (running = undefined));
  runner.on('pass', (test) => note(test, 'passed'));
  runner.on('pending', (test) => note(test, 'skipped'));
  runner.on('fail', (failed, error) => {
    if (failed.type === 'test') note(failed, 'failed', error);
    else if (failed.type === 'hook') noteHook(failed, error);
    else record({ file, fault: explain(error) });
  });
  process.on('exit', () => running && note(running, 'failed', undefined, 'The process ended during this test.'));
  runner.on('end', () => {
    const libraries = canary.librariesOf(Object.keys(chosen)[0]);
    const tampered = canary.silenced({ ...libraries, expect: global.expect || libraries.expect });
    if (tampered) record({ tampered });
    if (!runner._abort) record({ finished: true });
    dots.failures = dots.failures.filter((test) => !isCanary(test));
    dots.stats.failures = dots.failures.length;
    later(() => exit());
  });
  const dots = new Mocha.reporters.Dot(runner, options);
  return dots;
};
