import type { ReactNode } from 'react';
import icon from '../../build/icons/app/128x128.png';

export function Logo(): ReactNode {
  return <img className="logo" src={icon} alt="" />;
}
