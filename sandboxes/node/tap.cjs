// Records the TAP that node-tap or ava writes to standard output, without what the code under test prints there.
const callers = require('./callers.cjs');
const record = require('./record.cjs')();

const { write } = process.stdout;
const WRITERS = /\/node_modules\/(tap|libtap|@tapjs|minipass|ava)\//;

if (record) {
  process.stdout.write = function (text, ...rest) {
    const [{ file = '', name } = {}] = callers().filter((frame) => /^(\/|file:)/.test(frame.file));
    // ava lists an error outside any test as if it were a test.
    if (WRITERS.test(file)) record(name === 'writeCrash' ? { fault: String(text) } : { tap: String(text) });
    return write.call(this, text, ...rest);
  };
}
