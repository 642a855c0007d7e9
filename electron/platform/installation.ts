export const NOT_INSTALLED = 'Drag Nova Gateway to your Applications folder, and start it from there.';

/**
 * Whether this file of Nova's is in a Mac app whose path will not last: on its disk image, or where macOS puts a
 * download that has not been moved. Such a path must not go into assistants' configs or the login item.
 */
export function isInPassingPlace(platform: string, file: string): boolean {
  if (platform !== 'darwin' || !file.includes('.app/Contents/Resources/app.asar/')) return false;
  return (
    file.includes('/AppTranslocation/') || (file.startsWith('/Volumes/') && !file.includes('/Applications/'))
  );
}
