// A reporter for `node --test`. It runs in the parent process, out of the tests' reach.
const { resolve } = require('path');
const explain = require('./explain.cjs');
const record = require('./record.cjs')();

const STRAY = /generated asynchronous activity after the test ended/;

module.exports = async function* report(events) {
  const titles = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:diagnostic' && STRAY.test(data.message)) record({ fault: data.message });
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const { type: kind, error, duration_ms: ms } = data.details;
    // The file itself is reported as a test when it has none, or when its process fails.
    const isFile = data.nesting === 0 && resolve(data.name) === process.env.SWESTREAM_FILE;
    if (kind === 'suite' || isFile) {
      if (error && (isFile || error.failureType !== 'subtestsFailed')) record({ fault: explain(error.cause || error) });
      continue;
    }
    const outcome = 'skip' in data || 'todo' in data ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
    const reason = [data.skip, data.todo].find((value) => typeof value === 'string');
    // Node wraps what the test threw in an error of its own.
    const message = reason || (error && explain(error.cause || error));
    const path = [...titles.slice(0, data.nesting), data.name];
    record({ titles: path, outcome, error: error && error.message, message, ms });
  }
};
