// Packs our scripts for a browser, which has neither `require` nor the modules of Node.js.
const { readFileSync } = require('fs');
const { join } = require('path');

// It is sent as text, so it can use nothing from this file.
function start(factories, entry) {
  const inspect = (value) => {
    try {
      return value instanceof Node ? String(value.outerHTML || value.nodeValue) : String(JSON.stringify(value));
    } catch (_) {
      return String(value);
    }
  };
  const modules = { fs: {}, module: {}, timers: { setTimeout: setTimeout.bind(window) }, util: { inspect } };
  function load(name) {
    if (!modules[name]) {
      const module = {};
      factories[name](module, load);
      modules[name] = module.exports;
    }
    return modules[name];
  }
  return load(entry);
}

// An expression for the exports of `entry`.
module.exports = function bundle(entry) {
  const texts = new Map([[entry]]);
  for (const name of texts.keys()) {
    const text = readFileSync(join(__dirname, name), 'utf8');
    texts.set(name, text.replace('process.env.SWESTREAM_CANARY', JSON.stringify(process.env.SWESTREAM_CANARY)));
    for (const [, inner] of text.matchAll(/require\('(\.\/[^']+)'\)/g)) if (!texts.has(inner)) texts.set(inner);
  }
  const factories = [...texts].map(([name, text]) => `'${name}': (module, require) => {\n${text}}`);
  return `(${start})({${factories.join(',')}}, '${entry}')`;
};
