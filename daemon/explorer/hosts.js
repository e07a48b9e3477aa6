// International hosts in their own script. A browser can encode Punycode (RFC 3492), but not decode it.

export const readableSite = (site) => site.replace(/\bxn--([a-z\d-]+)/g, (label, code) => {
  try {
    return decode(code);
  } catch {
    return label;
  }
});

function decode(code) {
  const cut = code.lastIndexOf("-");
  const letters = [...code.slice(0, Math.max(cut, 0))];
  const digits = [...code.slice(cut + 1)].map((digit) => (parseInt(digit, 36) + 26) % 36);
  for (let point = 128, at = 0, bias = 72, damping = 700; digits.length; damping = 2) {
    let step = 0;
    for (let k = 36, weight = 1, least = 0, digit = 0; digit >= least; k += 36, weight *= 36 - least) {
      [digit, least] = [digits.shift(), Math.min(Math.max(k - bias, 1), 26)];
      step += digit * weight;
    }
    const places = letters.length + 1;
    point += Math.floor((at + step) / places);
    at = (at + step) % places;
    letters.splice(at++, 0, String.fromCodePoint(point));
    step = Math.floor(step / damping);
    step += Math.floor(step / places);
    for (bias = 0; step > 455; bias += 36) step = Math.floor(step / 35);
    bias += Math.floor((36 * step) / (step + 38));
  }
  return letters.join("");
}
