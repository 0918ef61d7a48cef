// From the packed arrays to points.

/** The entries of one row of a packed array, `size` numbers each. */
function entries(array, row, size) {
  if (!array || row < 0) return [];
  const width = array.length / array.shape[0];
  return Array.from({ length: width / size }, (_, index) => {
    const start = row * width + index * size;
    return Array.from(array.subarray(start, start + size));
  });
}

/** The box that holds most of a link's points, and the points outside it, such as a handle's. */
function outline(points) {
  const skipped = Math.floor(points.length / 8);
  const bounds = [0, 1, 2].map((axis) => {
    const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [sorted[skipped], sorted.at(-1 - skipped)];
  });
  const corner = (bits) => bounds.map((ends, axis) => ends[(bits >> axis) & 1]);
  const outside = (p) => p.some((v, i) => v < bounds[i][0] - 0.01 || v > bounds[i][1] + 0.01);
  return { corners: [0, 1, 2, 3, 4, 5, 6, 7].map(corner), dots: points.filter(outside) };
}
