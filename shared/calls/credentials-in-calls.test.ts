import { expect, test } from 'vitest';
import { maskCredentials, maskCredentialsInText } from './credentials-in-calls.ts';

const random = 'a1B2c3D4'.repeat(4);

test.for([
  [`Use ghp_${random}.`, 'Use [secret].'],
  [`sk-proj-${random}`, '[secret]'],
  [`eyJ${random}.eyJ${random}.${random}`, '[secret]'],
  [`Authorization: Bearer ${random}`, 'Authorization: Bearer [secret]'],
  ['postgres://app:s3cret@db.example/books', 'postgres://app:[secret]@db.example/books'],
  ['DB_PASSWORD=hunter2!\nPORT=80', 'DB_PASSWORD=[secret]\nPORT=80'],
  ['{"apiKey":"correct horse","n":1}', '{"apiKey":"[secret]","n":1}'],
  ['"{\\"password\\": \\"correct horse\\"}"', '"{\\"password\\": \\"[secret]\\"}"'],
  [`https://a.example/?access_token=${random}&page=2`, 'https://a.example/?access_token=[secret]&page=2'],
  ['-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY----- ok', '[secret] ok'],
  [
    'curl -u admin:hunter2! -H "Authorization: Basic YWRtaW46cGFzcw=="',
    'curl -u admin:[secret] -H "Authorization: Basic [secret]"',
  ],
  ['deploy --token hunter2! now', 'deploy --token [secret] now'],
])('masks %s', ([text, masked]) => expect(maskCredentialsInText(text!)).toBe(masked));

test.for([
  '1a2b3c4d-0000-4000-8000-00000000000a',
  `commit ${'0a1b2c3d'.repeat(5)}`,
  `{"next_page_token":"${random}","cursor":"eyJ${random}"}`,
  'const token = process.env.TOKEN; password: string; secret = read(); apiKey: "${KEY}"',
  'Reset your password: follow the link. max_tokens=100000',
  'the task-management-overview and sk-learn-introduction',
  'http://localhost:3000/@me',
  'docker run -u 1000:1000 app, with a max token: 100000',
])('leaves %s', (text) => expect(maskCredentialsInText(text)).toBe(text));

test('a value is a credential by its name, or by the name beside it', () => {
  const harmless = {
    key: 'colour',
    sort_key: 'name',
    token_type: 'bearer',
    tokens: 5,
    from_token: 'USDC',
    secret: false,
    token_count: '1200',
  };
  expect(maskCredentials(harmless)).toBe(harmless);
  expect(
    maskCredentials({
      login: { newPassword: 'correct horse', pin: 4821 },
      fields: [
        { name: 'Password', value: 'battery' },
        { name: 'City', value: 'Northgate' },
      ],
    }),
  ).toEqual({
    login: { newPassword: '[secret]', pin: '[secret]' },
    fields: [
      { name: 'Password', value: '[secret]' },
      { name: 'City', value: 'Northgate' },
    ],
  });
});
