// Redraws the committed icons: `node build/icons/draw.js`. Needs rsvg-convert.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

function draw(name, size, box, shapes) {
  const input = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}">${shapes}</svg>`;
  const file = join(import.meta.dirname, `${name}.png`);
  execFileSync('rsvg-convert', ['-w', `${size}`, '-h', `${size}`, '-o', file], { input });
}

/** Nova's four-pointed star. */
function star(x, y, radius, attributes) {
  const path = 'M0-1C.1-.4 .4-.1 1 0 .4 .1 .1 .4 0 1-.1 .4-.4 .1-1 0-.4-.1-.1-.4 0-1Z';
  return `<path d="${path}" transform="translate(${x} ${y}) scale(${radius})" ${attributes}/>`;
}

const app = `
  <linearGradient id="sky" x2="0" y2="1"><stop stop-color="#5a62e8"/><stop offset="1" stop-color="#262a8c"/></linearGradient>
  <rect x="100" y="100" width="824" height="824" rx="185" fill="url(#sky)"/>
  <circle cx="512" cy="512" r="215" fill="none" stroke="#c9cdff" stroke-opacity=".45" stroke-width="26"/>
  ${star(512, 512, 320, 'fill="#fff"')}`;

for (const size of [16, 32, 48, 64, 128, 256, 512]) draw(`app/${size}x${size}`, size, '84 84 856 856', app);
// macOS expects a margin around the shape.
draw('mac', 1024, '0 0 1024 1024', app);

/** Each state has a shape of its own, so none depends on colour: the menu bar of macOS shows only the shape. */
const badges = {
  waiting: () => '<circle cx="24" cy="24" r="6" fill="#f5a524"/>',
  paused: (ink) => `<path d="M20.5 18v13M28 18v13" stroke="${ink}" stroke-width="4.5"/>`,
  'off-hours': (ink) => `<path d="M23 16.6a7.5 7.5 0 1 0 8.4 8.4 6.3 6.3 0 0 1-8.4-8.4Z" fill="${ink}"/>`,
  trouble: () =>
    '<path d="M24 15.5l8 16H16ZM22.8 21v5.5h2.4V21ZM22.8 27.8v2.3h2.4v-2.3Z" fill="#f0443e" fill-rule="evenodd"/>',
};
const notch = (x, y, radius) =>
  `<mask id="notch"><rect width="32" height="32" fill="#fff"/><circle cx="${x}" cy="${y}" r="${radius}"/></mask>`;

for (const [panel, ink] of Object.entries({ light: '#4a52dc', dark: '#dfe1ff' })) {
  // Linux does not say what colour its panel is, so the pale star has an edge that shows on a light one.
  const paint = `fill="${ink}" stroke="#4a52dc" stroke-width=".1" stroke-linejoin="round"`;
  draw(`tray/running-${panel}`, 32, '0 0 32 32', star(16, 16, 15, paint));
  for (const [state, badge] of Object.entries(badges)) {
    // Only macOS uses this state's icon; elsewhere it is a count.
    if (state === 'waiting' && panel === 'dark') continue;
    const mark = `<g mask="url(#notch)">${star(13, 13, 12.5, paint)}</g>`;
    draw(
      `tray/${state}-${panel}`,
      32,
      '0 0 32 32',
      notch(24, 24, 9.5) + mark + badge(panel === 'dark' ? '#9aa0fa' : ink),
    );
  }
}

for (const count of [1, 2, 3, 4, 5, 6, 7, 8, 9, 'more']) {
  const [text, size] = count === 'more' ? ['9+', 16] : [count, 22];
  const number = `<text x="18.5" y="${18.5 + size * 0.36}" font-family="DejaVu Sans" font-weight="bold" font-size="${size}" text-anchor="middle" fill="#231a05">${text}</text>`;
  const disc = '<circle cx="18.5" cy="18.5" r="13.5" fill="#f5a524"/>';
  draw(`tray/count-${count}`, 32, '0 0 32 32', disc + star(7, 7, 7, 'fill="#6b72f2"') + number);
}
