"""The table that --fit prints."""

from vlasotile._linear.analysis import Analysis
from vlasotile._linear.wave import Wave

#: Of the leading wave's strength. Weaker ones are not printed.
_WEAKEST_SHOWN = 0.02


def report(result: Analysis) -> str:
    """Return the table. What could not be found has no row."""
    wave, root = result.wave, result.root
    title = (
        f"mode {result.mode}, k = {result.k:.6g}, t in [{result.window[0]:g}, {result.window[1]:g}]"
    )
    rows: list[tuple[str, ...]] = [("", "omega", "gamma")]
    if wave:
        title += f": a {wave.kind} wave"
        rows.append(("fit", f"{wave.omega:.6g}", f"{wave.gamma:.6g}"))
    if root:
        name = "theory" if wave else "leading root"
        rows.append((name, f"{root.value.real:.6g}", f"{root.value.imag:.6g}"))
    if wave and root:
        pairs = (wave.omega, root.value.real), (wave.gamma, root.value.imag)
        omega, gamma = (f"{fit / exact - 1:+.3%}" if exact else "-" for fit, exact in pairs)
        rows.append(("difference", omega, gamma))
    if wave:
        rows.append(("error of fit", f"{wave.gamma_error:.1e}", f"{wave.gamma_error:.1e}"))
    if root and result.dispersion and any(one.collisions for one in result.dispersion.species):
        title += "; the theory has collisions"
    if others := other_waves(result):
        heads = ("other waves", "omega", "gamma", "error", "strength", "root's omega", "its gamma")
        rows += [heads, *(_row_of(other, result.wave or other) for other in others)]
    lines = [f"  {name:<12}" + "".join(f"{cell:>14}" for cell in cells) for name, *cells in rows]
    return "\n".join([title, *lines] if wave or root else [title])


def other_waves(result: Analysis) -> list[Wave]:
    """Return those beside the leading one that matter, with one wave for a standing pair."""
    leading = result.wave
    return [
        wave
        for wave in result.waves
        if leading
        and wave is not leading
        and wave.strength >= _WEAKEST_SHOWN * leading.strength
        and not (wave.kind == "standing" and wave.omega < 0)
    ]


def _row_of(wave: Wave, leading: Wave) -> tuple[str, ...]:
    root = ("-", "-") if wave.root is None else (f"{wave.root.real:.6g}", f"{wave.root.imag:.6g}")
    kind, strength = wave.kind.removeprefix("purely "), wave.strength / leading.strength
    numbers = f"{wave.omega:.6g}", f"{wave.gamma:.6g}", f"{wave.gamma_error:.1e}", f"{strength:.3g}"
    return (kind, *numbers, *root)
