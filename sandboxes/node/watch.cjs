// Watches a process that runs one test file: that it ends by itself, and that the runner's functions stay in place.
const Module = require('module');
const callers = require('./callers.cjs');
const canary = require('./canary.cjs');

const { SWESTREAM_FILE: file, SWESTREAM_LIBRARY: library, NODE_TEST_CONTEXT: isChild } = process.env;
const NAMES = 'test it describe suite ok notOk equal same strictSame match throws fail printResult'.split(' ');
// `node --test` loads this in its own process too, which runs no test.
const record = (library !== 'node:test' || isChild) && require('./record.cjs')('SWESTREAM_WATCH');

function functionsOf(exported) {
  const holders = library === 'tape' ? [] : [exported, (exported.Test || Object).prototype];
  const own = (holder) => NAMES.map((name) => (Object.getOwnPropertyDescriptor(holder, name) || {}).value);
  return [exported, ...holders.flatMap(own)];
}

function watch() {
  const load = Module.createRequire(file);
  let original = library === 'tap' ? undefined : functionsOf(load(library));
  // node-tap starts to write when it is loaded, so that is left to the tests.
  const { require: plain } = Module.prototype;
  Module.prototype.require = function (name) {
    const exported = plain.apply(this, arguments);
    if (name === library && !original && !this.filename.includes('/node_modules/')) original = functionsOf(exported);
    return exported;
  };

  let ended = false;
  const { exit } = process;
  process.on('beforeExit', () => (ended = true));
  process.exit = function (...args) {
    const [{ file: caller = '' } = {}] = callers();
    ended = ended || caller.endsWith(file) || /\/node_modules\/|^node:internal\/test_runner/.test(caller);
    return exit.apply(process, args);
  };
  process.on('exit', () => {
    const replaced = original && functionsOf(load(library)).some((value, index) => value !== original[index]);
    const tampered = replaced ? `a function of ${library} was replaced` : canary.silenced(canary.librariesOf(file));
    record({ finished: ended, tampered });
  });
}

if (record) watch();
