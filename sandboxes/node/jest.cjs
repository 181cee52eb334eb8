// A jest reporter. jest runs the tests in this process, so it also adds the canaries to each file once that has loaded.
'use strict';
const canary = require('./canary.cjs');
const explain = require('./explain.cjs');
const record = require('./record.cjs')();

const { exit } = process;
const STRAY = ['uncaughtException', 'unhandledRejection'];
let current = {};
const blame = (error) => (current.fault = current.fault || explain(error));

// Makes process.exit throw in a test. Only jest's own calls have the real `process` as `this`.
if (record) {
  process.exit = function (code) {
    if (this === process) exit.call(process, code);
    current.fault = `process.exit(${code}) was called`;
    throw new Error(current.fault);
  };
}

// The titles of the tests that are declared with `test.failing`, which jest reports as passed.
function expectedFailures(block, titles = []) {
  return (block.children || []).flatMap((child) => {
    const path = [...titles, child.name];
    return child.failing ? [path.join(' > ')] : expectedFailures(child, path);
  });
}

function afterLoading(runtime, file) {
  const { global } = runtime._environment;
  const api = global.describe ? global : runtime.jestGlobals;
  const state = Object.getOwnPropertySymbols(global).find((key) => key.description === 'JEST_STATE_SYMBOL');
  current.failing = state && expectedFailures(global[state].rootDescribeBlock);
  current.declared = canary.declare(api, file, () => STRAY.forEach((event) => process.on(event, blame)));
  api.afterAll(() => {
    const chai = canary.attempt(() => current.usesChai && runtime.requireModuleOrMock(file, 'chai'));
    const asserts = [runtime.requireModuleOrMock(file, 'assert')];
    current.tampered = canary.silenced({ asserts, chai, expect: api.expect });
  });
  if (global.jasmine && global.jasmine.getEnv) {
    // Before release 27, jest drops the errors of `afterAll`.
    const done = ({ failedExpectations: [first] = [] }) => first && blame(first.error || first.message);
    global.jasmine.getEnv().addReporter({ suiteDone: done, jasmineDone: done });
  }
}

function watchLoading({ prototype }) {
  const { requireModule, unstable_importModule: importModule } = prototype;
  const isTest = (from, name) => from === current.file && !name;
  prototype.requireModule = function (from, name, ...rest) {
    if (name === 'chai') current.usesChai = true;
    const exported = requireModule.call(this, from, name, ...rest);
    if (isTest(from, name)) afterLoading(this, from);
    return exported;
  };
  if (!importModule) return;
  prototype.unstable_importModule = async function (from, name) {
    const exported = await importModule.call(this, from, name);
    if (isTest(from, name)) afterLoading(this, from);
    return exported;
  };
}

// Keeps the canaries out of what jest prints.
function hide(canaries, result, totals) {
  const failed = canaries.filter((test) => test.status === 'failed').length;
  result.testResults = result.testResults.filter((test) => !canaries.includes(test));
  result.numFailingTests -= failed;
  totals.numFailedTests -= failed;
  totals.numTotalTests -= failed;
  if (!failed || result.numFailingTests || result.testExecError) return;
  result.failureMessage = null;
  totals.numFailedTestSuites -= 1;
  totals.numPassedTestSuites += 1;
}

module.exports = class Reporter {
  onRunStart() {
    const runtimes = Object.values(require.cache).filter(({ id }) => /\/jest-runtime\/build\/index\.js$/.test(id));
    runtimes.forEach(({ exports }) => watchLoading(exports.default || exports));
  }

  onTestStart({ path }) {
    current = { file: path };
    record({ at: path });
  }

  onTestResult({ path: file }, result, totals) {
    STRAY.forEach((event) => process.removeListener(event, blame));
    const canaries = result.testResults.filter((test) => test.title === canary.TITLE);
    hide(canaries, result, totals);
    const { start, end } = result.perfStats || {};
    const assertionResults = result.testResults.map(({ ancestorTitles, title, status, failureMessages, duration }) => {
      const expected = status === 'passed' && (current.failing || []).includes([...ancestorTitles, title].join(' > '));
      return { ancestorTitles, title, status: expected ? 'pending' : status, failureMessages, duration };
    });
    record({ report: { name: file, assertionResults, message: result.failureMessage, startTime: start, endTime: end } });
    const fault = current.fault || (result.testExecError && (result.testExecError.stack || result.failureMessage));
    const tampered = current.tampered || canary.verdict(current.declared, canaries.map((test) => test.status));
    if (assertionResults.length && (fault || tampered)) record({ file, fault, tampered });
  }

  onRunComplete() {
    record({ finished: true });
  }

  getLastError() {}
};
