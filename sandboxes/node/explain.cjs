// Turns what a test threw into text: the error, the values that it compared, and its stack.
const { inspect } = require('util');

const show = (value) => inspect(value, { depth: 4, breakLength: 120 }).slice(0, 600);

function explain(error) {
  if (!error || typeof error.message !== 'string') return typeof error === 'string' ? error : show(error);
  const lines = [`${error.name || 'Error'}: ${error.message.trim().slice(0, 1200)}`];
  if (error.showDiff !== false && (error.expected !== undefined || error.actual !== undefined)) {
    lines.push(`expected: ${show(error.expected)}`, `actual: ${show(error.actual)}`);
  }
  return [...lines, ...(String(error.stack).match(/^ +at .*/gm) || [])].join('\n');
}

// A test can throw anything, even a value that throws when it is read. That must not cost it its result.
module.exports = (error) => {
  try {
    return explain(error);
  } catch (_) {
    return '';
  }
};
