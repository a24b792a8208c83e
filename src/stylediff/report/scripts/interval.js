// A share and its 95% interval from a stratified random sample. benchmarks/share_check.py runs this very file.

const Z = 1.96;

/** Wilson's interval, for `marked` images drawn without replacement from `size`. */
function wilson({ size, marked, hits }) {
  const share = hits / marked, spread = Z * Z * (size - marked) / Math.max(1, size - 1) / marked;
  const centre = (share + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread);
  return { share, low: centre - half, high: centre + half };
}

/**
 * Each stratum has its `size`, how many of its images are `marked`, and how many of those are `hits`.
 * Their intervals are joined by the method of variance estimates recovery (Zou and Donner, 2008).
 */
export function stratifiedShare(strata) {
  const total = strata.reduce((sum, { size }) => sum + size, 0);
  const parts = strata.filter(({ size }) => size).map((each) => ({ weight: each.size / total, ...wilson(each) }));
  const value = parts.reduce((sum, { weight, share }) => sum + weight * share, 0);
  const reach = (end) => Math.hypot(...parts.map((part) => part.weight * (part[end] - part.share)));
  return { value, low: Math.max(0, value - reach("low")), high: Math.min(1, value + reach("high")) };
}
