// Records tape's tests from its own events. Its TAP shares standard output with the code under test.
const { TITLE } = require('./canary.cjs');
const explain = require('./explain.cjs');
const record = require('./record.cjs')() || (() => {});
const { Test } = require(process.env.SWESTREAM_RUNNER);

const paths = new WeakMap();
const { run } = Test.prototype;
const { uptime } = process;

function describe({ name, operator, expected, actual, error }) {
  if (error && error === actual) return explain(error);
  return explain({ name: operator, message: String(name), expected, actual, stack: error && error.stack });
}

Test.prototype.run = function (...args) {
  if (this.name === TITLE) return run.apply(this, args);
  const titles = paths.get(this) || [this.name];
  let skipped = Boolean(this._skip || this._todo || !this._cb);
  let reason = [this._skip, this._todo].find((value) => typeof value === 'string');
  const begun = uptime();
  const note = (outcome, message, error) => record({ titles, outcome, message, error, ms: (uptime() - begun) * 1000 });
  note('started');
  this.on('test', (child) => paths.set(child, [...titles, child.name]));
  this.on('result', (result) => {
    if (typeof result !== 'object') return;
    if (result.skip || result.todo) {
      skipped = true;
      reason = reason || [result.skip, result.todo, result.name].find((value) => typeof value === 'string');
    } else if (!result.ok) {
      note('failed', describe(result), String(result.name));
    }
  });
  this.on('end', () => note(skipped ? 'skipped' : 'passed', reason));
  return run.apply(this, args);
};

// The canary: a test that tape's harness never sees, each of whose assertions must fail.
process.on('exit', () => {
  const claims = { ok: [false], notOk: [true], equal: [1, 2], deepEqual: [[1], [2]], notEqual: [1, 1], throws: [() => {}] };
  let failures = 0;
  const test = new Test(TITLE, (t) => {
    Object.entries(claims).forEach(([name, values]) => t[name](...values));
    t.end();
  });
  test.on('result', (result) => (failures += result.ok === false));
  test.run();
  if (failures < Object.keys(claims).length) record({ tampered: "one of tape's assertions no longer fails" });
});
