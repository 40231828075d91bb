//! The six faces of a cube map, as Vulkan lays them out.

/// For each face of a cube: the axis and the sign of its s, of its t, and of its outward direction.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// The face that a direction meets, and where, from 0 to 1.
pub(super) fn to_face(direction: [f64; 3]) -> (usize, [f64; 2]) {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    (face, on_face(face, direction))
}

pub(super) fn on_face(face: usize, direction: [f64; 3]) -> [f64; 2] {
    let [s, t, outward] = FACES[face].map(|(axis, sign)| sign * direction[axis]);
    [s, t].map(|at| 0.5 * at / outward + 0.5)
}

/// The texel of the next face that stands for one just past a face's edge.
pub(super) fn across_seam([x, y, layer]: [i64; 3], size: i64) -> [i64; 3] {
    if (0..size).contains(&x) && (0..size).contains(&y) {
        return [x, y, layer];
    }
    let centre = |at: i64| (2.0 * at as f64 + 1.0) / size as f64 - 1.0;
    let mut direction = [0.0; 3];
    for ((axis, sign), length) in
        FACES[(layer % 6) as usize].into_iter().zip([centre(x), centre(y), 1.0])
    {
        direction[axis] = sign * length;
    }
    let (face, at) = to_face(direction);
    let [x, y] = at.map(|at| ((at * size as f64) as i64).clamp(0, size - 1));
    [x, y, layer - layer % 6 + face as i64]
}
