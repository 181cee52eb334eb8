// A mocha reporter. It also adds the canaries, and keeps mocha to the chosen files, which `spec` would add to.
const { readFileSync } = require('fs');
const { resolve } = require('path');
const canary = require('./canary.cjs');
const record = require('./record.cjs')();

const loaded = require(process.env.SWESTREAM_RUNNER);
const Mocha = loaded.default || loaded;
// For each file, the names of the tests to run, or null for all.
const chosen = JSON.parse(readFileSync(process.env.SWESTREAM_FILES, 'utf8'));
const later = setImmediate;
const exit = process.exit.bind(process);

const isWanted = (file) =>
  resolve(file) in chosen || !/^\s*(describe|it|suite|test)\s*\(/m.test(readFileSync(file, 'utf8'));
const events = require('./mocha-events.cjs')(chosen, record);

for (const name of ['loadFiles', 'loadFilesAsync']) {
  const load = Mocha.prototype[name];
  if (load && record) {
    Mocha.prototype[name] = function (...args) {
      this.files = this.files.filter(isWanted);
      this.suite.bail(false);
      this.suite.on('pre-require', (_, file) => record({ at: file }));
      this.suite.on('post-require', (_, file) => file in chosen && events.addCanaries(this.suite, file, global));
      return load.apply(this, args);
    };
  }
}

module.exports = function Reporter(runner, options) {
  events.listen(runner);
  process.on('exit', () => events.interrupt('The process ended during this test.'));
  runner.on('end', () => {
    const libraries = canary.librariesOf(Object.keys(chosen)[0]);
    const tampered = canary.silenced({ ...libraries, expect: global.expect || libraries.expect });
    if (tampered) record({ tampered });
    if (!runner._abort) record({ finished: true });
    dots.failures = dots.failures.filter((test) => !events.isCanary(test));
    dots.stats.failures = dots.failures.length;
    later(() => exit());
  });
  const dots = new Mocha.reporters.Dot(runner, options);
  return dots;
};
