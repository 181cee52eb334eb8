// Prints the entries of a record for people, where the runner's own reporter is not used.
const write = process.stdout.write.bind(process.stdout);

module.exports = function printer() {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  return ({ titles, outcome, message, fault, tampered, finished }) => {
    if (outcome) counts[outcome] += 1;
    if (outcome === 'failed') write(`\nFAILED ${titles.join(' > ')}\n${message}\n`);
    if (fault || tampered) write(`\n${fault || tampered}\n`);
    if (finished) write(`\n${counts.passed} passing, ${counts.failed} failing, ${counts.skipped} skipped\n`);
  };
};
