"""A bar chart of speed ratios, as SVG."""

from html import escape

_ROW, _LEFT, _BAR, _WIDTH = 26, 130, 440, 640


def write_chart(path, trees):
    """`trees` maps a tree's name to each tool's ratio to ripgrep. Each tree has its own scale."""
    shapes, y = [], 8
    for tree, ratios in trees.items():
        y += _ROW
        title = f"{escape(tree)}: a selective first page, times faster than ripgrep"
        shapes.append(f'<text x="12" y="{y - 8}" font-weight="bold">{title}</text>')
        for name, ratio in {**ratios, "ripgrep": 1}.items():
            width = max(1, _BAR * ratio / max(1, *ratios.values()))
            colour = "#1f6feb" if name == "Kartoteka" else "#8c959f"
            shapes += [
                f'<text x="{_LEFT - 8}" y="{y + 15}" text-anchor="end">{name}</text>',
                f'<rect x="{_LEFT}" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>',
                f'<text x="{_LEFT + width + 6:.0f}" y="{y + 15}">{ratio:.1f}</text>',
            ]
            y += _ROW
        y += 8
    size = f'width="{_WIDTH}" height="{y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    background = '<rect width="100%" height="100%" fill="white"/>'
    path.write_text("\n".join([opening, background, *shapes, "</svg>\n"]), "utf-8")
