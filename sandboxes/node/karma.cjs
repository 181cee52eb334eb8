// Karma's settings for one run: the project's, with only the chosen test files, headless Chromium and our reporter.
const crypto = require('crypto');
const { mkdtempSync, readFileSync, writeFileSync } = require('fs');
const { createRequire } = require('module');
const { tmpdir } = require('os');
const { dirname, join, resolve } = require('path');
const bundle = require('./bundle.cjs');
const printer = require('./printer.cjs')();
const record = require('./record.cjs')();

const { CHROME_BIN, SWESTREAM_FILES, SWESTREAM_RUNNER, SWESTREAM_SETTINGS, SWESTREAM_TIMEOUT } = process.env;
// For each file, the names of the tests to run, or null for all.
const chosen = JSON.parse(readFileSync(SWESTREAM_FILES, 'utf8'));
const fromKarma = createRequire(join(SWESTREAM_RUNNER, 'package.json'));
const folder = mkdtempSync(join(tmpdir(), 'swestream-'));
const [SEAL, MARK] = [0, 1].map(() => `_${crypto.randomBytes(12).toString('hex')}`);
const NEVER_MS = 3600 * 1000;
const FLAGS = [
  '--headless', '--no-sandbox', '--disable-gpu', '--disable-dev-shm-usage', '--no-first-run', '--remote-debugging-port=0',
  '--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-proxy-server',
  '--disable-background-timer-throttling', '--disable-renderer-backgrounding', '--disable-backgrounding-occluded-windows',
];

// webpack 4 names its modules by MD4, which OpenSSL 3 refuses.
const { createHash } = crypto;
crypto.createHash = (name, ...rest) => createHash(name === 'md4' ? 'md5' : name, ...rest);

// The project may have no launcher for Chromium, or one that needs a screen.
function Launcher(baseBrowserDecorator) {
  baseBrowserDecorator(this);
  this.name = 'Chromium';
  this._getCommand = () => CHROME_BIN || 'chromium';
  this._getOptions = (url) => [...FLAGS, `--user-data-dir=${this._tempDir}`, url];
}

function Reporter(formatError) {
  this.adapters = [];
  this.onBrowserLog = (_, text) => console.log(text);
  this.onBrowserError = (_, error) => console.log(`Error: ${formatError(error)}`);
  this.onBrowserInfo = (_, info) => {
    if (!info || !info[SEAL]) return;
    const entry = JSON.parse(info[SEAL]);
    for (const key of ['message', 'fault']) if (entry[key]) entry[key] = formatError(entry[key]);
    record(entry);
    printer(entry);
  };
}

let scripts = 0;
function script(text, type) {
  const pattern = join(folder, `${scripts++}.js`);
  writeFileSync(pattern, text);
  return { pattern, watched: false, ...(type === 'module' && { type }) };
}

const declaresTests = (file) =>
  !file.includes('/node_modules/') &&
  (/\.(test|spec)\.\w+$/.test(file) || /^\s*(describe|it|suite|test)(\.\w+)?\s*\(\s*['"`]/m.test(readFileSync(file, 'utf8')));

// The files of one entry of `files`, without the tests that were not chosen. Scripts around each chosen one say where it ends.
function narrowed(entry, base, listed) {
  const given = typeof entry === 'string' ? { pattern: entry } : entry;
  if (!given || given.included === false || /^https?:/.test(given.pattern)) return [entry];
  const files = fromKarma('glob').sync(resolve(base, given.pattern), { nodir: true }).map((file) => resolve(file));
  if (!files.some((file) => file in chosen || declaresTests(file))) return [entry];
  return files.flatMap((file) => {
    // Karma reads each pattern as a glob.
    const own = { ...given, pattern: file.replace(/[[\]{}()*?!+@]/g, '?') };
    if (!(file in chosen)) return declaresTests(file) ? [] : [own];
    if (listed.has(file)) return [];
    listed.add(file);
    return [script(`${MARK}(${JSON.stringify(file)});`, given.type), own, script(`${MARK}();`, given.type)];
  });
}

function knowsSingleBundle() {
  try {
    return readFileSync(createRequire(SWESTREAM_SETTINGS).resolve('karma-esbuild'), 'utf8').includes('singleBundle');
  } catch (_) {
    return false;
  }
}

function adjust(config) {
  const base = resolve(dirname(SWESTREAM_SETTINGS), config.basePath || '');
  const listed = new Set();
  const files = config.files.flatMap((entry) => narrowed(entry, base, listed));
  for (const file of Object.keys(chosen).filter((file) => !listed.has(file))) {
    record({ file, fault: `Error: the \`files\` of ${SWESTREAM_SETTINGS} do not list ${file}` });
  }
  const watch = `${bundle('./karma-page.cjs')}(${JSON.stringify(chosen)}, '${SEAL}')`;
  const timeout = Number(SWESTREAM_TIMEOUT);
  const { client } = config;
  Object.assign(config, {
    basePath: base,
    files: [script(`Object.defineProperty(window, '${MARK}', { value: ${watch} });`), ...files],
    plugins: [...config.plugins, { 'launcher:swestream': ['type', Launcher], 'reporter:swestream': ['type', Reporter] }],
    browsers: ['swestream'], customLaunchers: {}, reporters: ['swestream'], formatError: undefined,
    singleRun: true, autoWatch: false, retryLimit: 0, browserDisconnectTolerance: 0,
    hostname: 'localhost', listenAddress: '127.0.0.1',
    // A test that never ends is the grader's to stop, and a busy machine is no reason to give up.
    captureTimeout: 5 * 60 * 1000, browserNoActivityTimeout: NEVER_MS, pingTimeout: NEVER_MS, browserSocketTimeout: NEVER_MS,
  });
  // In one bundle, no script could stand between two files. A plug-in from before that option hands it on, and esbuild refuses it.
  if (knowsSingleBundle()) config.esbuild = { ...config.esbuild, singleBundle: false };
  client.mocha = { ...client.mocha, timeout, bail: false };
  const stops = { failFast: false, stopOnSpecFailure: false };
  client.jasmine = { ...client.jasmine, ...stops, random: false, timeoutInterval: timeout };
}

module.exports = function settings(config) {
  // If the bundler refuses a file, Karma ends without saying which.
  record({ at: null });
  if (SWESTREAM_SETTINGS.endsWith('.ts')) createRequire(SWESTREAM_SETTINGS)('ts-node').register();
  const loaded = require(SWESTREAM_SETTINGS);
  const pending = (loaded.default || loaded)(config);
  return pending && pending.then ? pending.then(() => adjust(config)) : adjust(config);
};
