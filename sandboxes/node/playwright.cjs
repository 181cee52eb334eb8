// Puts Debian's Chromium where the project's Playwright looks for its own, which would have to be downloaded.
const { mkdirSync, symlinkSync } = require('fs');
const { createRequire } = require('module');
const { dirname, resolve } = require('path');

async function main() {
  const { chromium } = createRequire(resolve('package.json'))('playwright');
  for (const headless of [true, false]) {
    const fault = await chromium.launch({ headless }).then((browser) => browser.close(), String);
    const [, place] = /Executable doesn't exist at (\S+)/.exec(fault) || [];
    if (!place) continue;
    mkdirSync(dirname(place), { recursive: true });
    symlinkSync(process.env.CHROME_BIN, place);
  }
}

main().catch((error) => {
  console.error(`error: vitest's browser mode has rules only with Playwright: ${error.message}`);
  process.exit(1);
});
