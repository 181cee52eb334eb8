// Records a run of Jasmine on Node.js. It is loaded first, and jasmine-last.cjs calls it once the test file has loaded.
const canary = require('./canary.cjs');
const events = require('./jasmine-events.cjs');
const printer = require('./printer.cjs')();
const write = require('./record.cjs')();

const { SWESTREAM_FILE: file, SWESTREAM_TIMEOUT: timeout } = process.env;
const exit = process.exit.bind(process);

function record(entry) {
  write(entry);
  printer(entry);
}

function end() {
  const tampered = canary.silenced({ ...canary.librariesOf(file), expect: undefined });
  if (tampered) record({ tampered });
  record({ finished: true });
  exit();
}

module.exports = function loaded() {
  jasmine.DEFAULT_TIMEOUT_INTERVAL = Math.max(jasmine.DEFAULT_TIMEOUT_INTERVAL, Number(timeout));
  // Jasmine's own reporter would print the canaries.
  jasmine.getEnv().clearReporters();
  const run = events(global, record, end);
  run.loaded(file);
  // Jasmine's own listener ends the process at once.
  process.prependListener('exit', () => run.interrupt('The process ended during this test.'));
};
