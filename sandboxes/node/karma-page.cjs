// Runs in Karma's page, after the framework and before the project's files. It sends the entries of the record to karma.cjs.
const canary = require('./canary.cjs');
const explain = require('./explain.cjs');
const jasmineEvents = require('./jasmine-events.cjs');
const mochaEvents = require('./mocha-events.cjs');

function withMocha(chosen, record, end) {
  const { mocha } = window;
  const events = mochaEvents(chosen, record);
  const claim = (file) => [...mocha.suite.suites, ...mocha.suite.tests].forEach((node) => (node.file = node.file || file));
  const { run } = mocha;
  mocha.run = function (...args) {
    mocha.suite.bail(false);
    mocha.reporter(function Reporter(runner) {
      events.listen(runner);
      runner.on('end', () => end(!runner._abort, window.expect));
    });
    return run.apply(this, args);
  };
  function loaded(file) {
    events.addCanaries(mocha.suite, file, window);
    claim(file);
  }
  return { claim, loaded, interrupt: events.interrupt };
}

// Returns the function that is called before each test file with its path, and after it with nothing.
module.exports = function watch(chosen, seal) {
  const karma = window.__karma__;
  const [info, complete, error] = ['info', 'complete', 'error'].map((name) => karma[name].bind(karma));
  const { stringify } = JSON;
  const record = (entry) => info({ [seal]: stringify(entry) });
  let file;

  function end(finished, expect) {
    const silenced = (chai, expect) => canary.silenced({ asserts: [], chai, expect });
    const tampered = silenced(window.chai, expect) || (expect && silenced({ expect }));
    if (tampered) record({ tampered });
    record({ finished });
    complete({});
  }

  if (!window.jasmine && !window.mocha) throw new Error("Of Karma's frameworks, only Jasmine and mocha have rules.");
  const run = window.jasmine ? jasmineEvents(window, record, () => end(true)) : withMocha(chosen, record, end);
  window.addEventListener('error', (event) => file && record({ file, fault: explain(event.error || event.message) }));
  // Karma would give up at the first uncaught error, which comes with its place. The framework deals with those in tests.
  karma.error = (message, ...place) => {
    if (place.length) return false;
    run.interrupt(String(message));
    return error(message);
  };
  return (next) => {
    if (next) {
      run.claim('a helper');
      record({ at: next });
    } else if (file) {
      run.loaded(file);
    }
    file = next;
  };
};
