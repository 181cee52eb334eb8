// Adds the canaries to the test file that vitest is about to load, on Node.js or in a browser.
const canary = require('./canary.cjs');

module.exports = function addCanaries(vitest) {
  const { filepath } = globalThis.__vitest_worker__;
  // With the `globals` setting, tests take the functions from there.
  const globals = globalThis.describe === vitest.describe;

  // vitest calls this once the test file has loaded.
  vitest.describe(canary.TITLE, () => void canary.declare(globals ? globalThis : vitest, filepath));

  // The canaries go last. Newer releases read a hook's parameters as names of fixtures, so it has none.
  vitest.beforeAll(function () {
    const { tasks } = [...arguments].find((argument) => argument && argument.tasks);
    tasks.push(...tasks.splice(tasks.findIndex((task) => task.name === canary.TITLE), 1));
  });

  vitest.afterAll(() => {
    const { asserts = [] } = canary.attempt(() => canary.librariesOf(filepath)) || {};
    const silenced = canary.silenced({ asserts, chai: vitest, expect: globals ? globalThis.expect : vitest.expect });
    if (silenced) throw new Error(`${canary.TITLE}: ${silenced}`);
  });
};
