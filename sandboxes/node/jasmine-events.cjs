// Turns Jasmine's events into entries of the record, on Node.js or in a browser. It also adds the canaries.
const canary = require('./canary.cjs');

const nothing = () => {};
// Jasmine's matchers do not throw, so each gets a spec of its own, which must fail.
const FALSE_CLAIMS = {
  toBe: [1, 2], toEqual: [[1], [2]], toBeTruthy: [0], toBeFalsy: [1], toBeNull: [1], toBeUndefined: [1],
  toBeDefined: [undefined], toContain: [[1], 2], toMatch: ['a', /b/], toThrow: [nothing],
};
const OUTCOMES = { passed: 'passed', failed: 'failed' };
const framesOf = (failure) => String(failure.stack).match(/^ +at .*/gm) || [];
const textOf = (failures) => failures.map((failure) => [failure.message, ...framesOf(failure)].join('\n')).join('\n');

// `scope` is the global object. `onEnd` is called once everything has been recorded.
module.exports = function events(scope, record, onEnd) {
  const env = scope.jasmine.getEnv();
  const places = new Map();
  const { now } = Date;
  let running, begun, reached;

  // Gives a file the suites and specs that no earlier one has, and returns the number of those specs.
  function claim(file, node = env.topSuite(), titles = []) {
    let specs = 0;
    for (const child of node.children) {
      if (places.has(child.id)) continue;
      const path = [...titles, String(child.description)];
      places.set(child.id, { file, titles: path });
      specs += child.children ? claim(file, child, path) : 1;
    }
    return specs;
  }

  function loaded(file) {
    claim(file);
    const declared = canary.declare({ describe: scope.describe, it: scope.it, beforeAll: scope.beforeAll }, file);
    scope.describe(`${canary.TITLE} matchers`, () => {
      for (const [name, [actual, ...expected]] of Object.entries(FALSE_CLAIMS)) {
        scope.it(name, () => void scope.expect(actual)[name](...expected));
      }
    });
    const tampered = canary.verdict(declared + Object.keys(FALSE_CLAIMS).length, Array(claim(file)).fill('declared'));
    if (tampered) record({ file, tampered });
  }

  function note(id, outcome, message, error) {
    const { file, titles } = places.get(id) || {};
    if (!titles) return;
    if (!titles[0].startsWith(canary.TITLE)) record({ file, titles, outcome, message, error, ms: now() - begun });
    else if (outcome === 'passed') record({ file, tampered: canary.verdict(0, [outcome]) });
  }

  function noteFaults({ id, failedExpectations = [] } = {}) {
    // An error while a file loads has been put down to that file.
    const faults = failedExpectations.filter((failure) => failure.globalErrorType !== 'load');
    if (faults.length) record({ file: (places.get(id) || {}).file, fault: textOf(faults) });
  }

  env.addReporter({
    specStarted({ id }) {
      const { file } = places.get(id) || {};
      if (file && file !== reached) record({ at: (reached = file) });
      [running, begun] = [id, now()];
    },
    specDone({ id, status, failedExpectations: failures = [], pendingReason }) {
      running = undefined;
      note(id, OUTCOMES[status] || 'skipped', textOf(failures) || pendingReason, failures.length ? failures[0].message : '');
    },
    suiteDone: noteFaults,
    jasmineDone(result) {
      noteFaults(result);
      onEnd();
    },
  });
  return { claim, loaded, interrupt: (message) => note(running, 'failed', message) };
};
