// Checks that must fail. If one does not, the code under test has replaced a function of the runner or of its assertions.
const { readFileSync } = require('fs');
const { createRequire } = require('module');

const TITLE = process.env.SWESTREAM_CANARY;
const LAST_TIMERS_MS = 20;
const { setTimeout: realTimeout } = require('timers');
const RealPromise = Promise;
const nothing = () => {};

// For each style of assertion, the arguments with which each function must throw.
const ASSERT = {
  ok: [false], fail: ['canary'], equal: [1, 2], strictEqual: [1, 2], deepEqual: [[1], [2]], deepStrictEqual: [[1], [2]],
  notEqual: [1, 1], notStrictEqual: [1, 1], match: ['a', /b/], throws: [nothing], isTrue: [false], isFalse: [true],
};
const JEST = {
  toBe: [1, 2], toEqual: [[1], [2]], toStrictEqual: [[1], [2]], toMatchObject: [{ a: 1 }, { a: 2 }], toBeTruthy: [0],
  toBeFalsy: [1], toBeNull: [1], toBeUndefined: [1], toBeDefined: [undefined], toContain: [[1], 2], toMatch: ['a', /b/],
  toHaveLength: [[], 1], toBeCloseTo: [1, 9], toThrow: [nothing], toThrowError: [nothing],
};
const CHAI = { equal: [1, 2], eql: [[1], [2]], include: [[1], 2], match: ['a', /b/], throw: [nothing] };

// What `action` returns, or undefined if it throws.
function attempt(action) {
  try {
    return action();
  } catch (_) {
    return undefined;
  }
}

// A test may have mocked the file system.
const textOf = (file) => attempt(() => readFileSync(file, 'utf8')) || '';
const accepts = (claim) => attempt(() => [claim()]);

function silentAsserts(label, assert) {
  const silent = Object.keys(ASSERT).filter((name) => accepts(() => assert[name](...ASSERT[name])));
  return [...silent.map((name) => `${label}.${name}`), ...(accepts(() => assert(false)) ? [label] : [])];
}

function silentMatchers(table, expect) {
  const silent = ([name, [actual, ...expected]]) => accepts(() => expect(actual)[name](...expected));
  return Object.entries(table).filter(silent).map(([name]) => `expect().${name}`);
}

// The libraries that a test file has loaded by now, as that file would get them.
function librariesOf(file) {
  const load = createRequire(file);
  const loaded = (name) => attempt(() => load.cache[load.resolve(name)] && load(name));
  const asserts = ['assert', 'node:assert'].map((name) => attempt(() => load(name))).filter(Boolean);
  // chai 5 is a module, which only newer releases of Node.js can require.
  const chai = loaded('chai') || attempt(() => /['"]chai['"]/.test(textOf(file)) && load('chai'));
  return { asserts, chai, expect: loaded('expect'), should: loaded('should') };
}

// Says which assertion accepts what is false, if one does.
function silenced({ asserts, chai, expect, should }) {
  const [name] = [
    ...asserts.flatMap((assert) => [...silentAsserts('assert', assert), ...silentAsserts('assert.strict', assert.strict)]),
    ...(chai ? [...silentAsserts('chai.assert', chai.assert), ...silentMatchers(CHAI, (it) => chai.expect(it).to)] : []),
    ...(should ? silentMatchers(CHAI, should) : []),
    ...(expect ? silentMatchers(JEST, expect.default || expect) : []),
  ];
  return name && `${name} no longer fails`;
}

function fail() {
  const message = "This is the grader's canary, which must fail.";
  throw Object.assign(new Error(message), { stack: message });
}

// Declares tests that must fail through the functions in `api`, and returns their number.
// A pause comes before them, in which what the file's tests left behind can still throw.
function declare(api, file, onPause = nothing) {
  const text = textOf(file);
  const tests = [api.it, api.test].filter((test) => typeof test === 'function').map((test) => [test, fail]);
  const snapshots = api.expect && tests.length ? ['toMatchSnapshot', 'toMatchInlineSnapshot'] : [];
  for (const name of snapshots.filter((name) => text.includes(name))) {
    tests.push([tests[0][0], () => void api.expect(1)[name](...(name.includes('Inline') ? ['2'] : []))]);
  }
  const declareTests = () => tests.forEach(([test, body]) => test(TITLE, body));
  const pause = () => {
    onPause();
    return new RealPromise((resolve) => realTimeout(resolve, LAST_TIMERS_MS));
  };
  if (typeof api.describe === 'function') {
    api.describe(TITLE, () => {
      attempt(() => (api.beforeAll || api.before)(pause));
      declareTests();
    });
  } else {
    declareTests();
  }
  return tests.length;
}

// Says what is wrong, given how many canaries were declared and the outcomes of those that the runner knows.
function verdict(declared, outcomes) {
  if (outcomes.includes('passed')) return 'a test that must fail passed';
  return outcomes.length < declared ? 'a test that must fail was never declared' : undefined;
}

module.exports = { TITLE, attempt, declare, librariesOf, silenced, verdict };
