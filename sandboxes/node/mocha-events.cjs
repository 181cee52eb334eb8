// Turns the events of mocha's runner into entries of the record, on Node.js or in a browser.
const canary = require('./canary.cjs');
const explain = require('./explain.cjs');

const titles = (node) => (node.parent ? [...titles(node.parent), node.title] : []);
const fileOf = (node) => node.file || (node.parent && node.parent.file);
const isCanary = (node) => titles(node).includes(canary.TITLE);

function testsOf(suite) {
  const tests = [];
  suite.eachTest((test) => tests.push(test));
  return tests;
}

// `chosen` has, for each file, the names of the tests to run, or null for all.
module.exports = function events(chosen, record) {
  let running, file;

  function addCanaries(root, file, { describe, it, test, before }) {
    const earlier = root.total();
    const declared = canary.declare({ describe, it: it || test, before }, file);
    const tampered = canary.verdict(declared, Array(root.total() - earlier).fill('declared'));
    if (tampered) record({ file, tampered });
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
    if (/^"after all"/.test(hook.title) || isCanary(hook)) return record({ file: fileOf(hook.parent), fault: explain(error) });
    const current = hook.ctx && hook.ctx.currentTest;
    const blamed = /^"before all"/.test(hook.title) ? (test) => !test.state : (test) => test === current;
    for (const test of testsOf(hook.parent)) if (blamed(test) && !test.pending) note(test, 'failed', error);
  }

  function listen(runner) {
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
  }

  const interrupt = (message) => running && note(running, 'failed', undefined, message);
  return { addCanaries, interrupt, isCanary, listen };
};
