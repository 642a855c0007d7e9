/** Everyday subjects, each ended by a semicolon. Texts that share a subject meet without sharing a word. */
export const TOPICS = `
  weather forecast rain rainfall snow temperature wind humidity storm sunny cloudy umbrella climate celsius
    fahrenheit thunderstorm precipitation hurricane fog meteorological;
  environment pollution smog pollen ozone emission carbon sustainable recycling renewable solar;
  earthquake disaster seismic quake tremor tsunami flood wildfire volcano magnitude;
  finance stock investment investor portfolio dividend earnings nasdaq dow etf bond trading trader shareholder
    revenue valuation fund equity ticker financial asset commodity gold futures ipo profit volatility bullish
    bearish wealth;
  economy economic inflation gdp unemployment recession tariff;
  crypto cryptocurrency blockchain bitcoin btc ethereum eth solana nft defi wallet altcoin dogecoin coin
    staking web3;
  currency exchange dollar euro yen pound usd eur gbp jpy yuan rupee forex;
  bank finance money loan mortgage credit debt savings tax expense income insurance pension retirement borrow
    lender financial installment;
  accounting billing invoice receipt ledger payroll refund subscription bookkeeping payment vat;
  business company startup entrepreneur corporate enterprise industry firm founder ceo venture acquisition;
  sales crm lead prospect customer opportunity pipeline salesforce hubspot;
  marketing advertising campaign ad audience brand promotion promote slogan copywriting ppc;
  seo keyword backlink serp traffic sitemap;
  travel trip flight hotel itinerary destination sightseeing tourist tourism traveler attraction airport
    airline visa passport resort cruise beach landmark getaway vacation holiday tour abroad honeymoon luggage
    backpacking island;
  accommodation hotel hostel motel lodging airbnb inn suite guest villa cabin room;
  outdoor hiking camping trail park mountain ski surf fishing climbing kayak;
  transport transit bus subway metro train tram taxi commute ferry station railway uber timetable departure
    arrival;
  map location coordinate latitude longitude distance gps geocode street satellite directions route nearby
    terrain;
  food recipe restaurant breakfast brunch lunch dinner cuisine ingredient vegan vegetarian dessert bake pizza
    sushi pasta snack menu chef cafe grocery meal dish cook dining eat chicken beef seafood salad soup cake
    bread burger steak kitchen delicious hungry;
  nutrition diet calorie protein vitamin carb fat keto sugar nutrient healthy supplement;
  drink wine beer cocktail coffee tea whisky beverage alcohol brewery;
  health medical symptom disease treatment patient clinical diagnosis hospital therapy vaccine cancer diabetes
    flu infection doctor medicine drug medication surgery illness pain virus covid pharmacy healthcare
    biomedical;
  wellbeing wellness meditation mindfulness sleep mood mental motivation relax;
  fitness workout gym muscle yoga cardio exercise jogging marathon pilates stretching cycling weightlifting
    abs;
  sport football soccer basketball baseball tennis hockey cricket golf rugby boxing nba nfl mlb nhl fifa
    league tournament championship athlete coach stadium playoff olympics;
  music album artist playlist lyrics band singer jazz rock pop guitar piano chord melody concert spotify song
    musician rap tempo tune;
  audio podcast listen episode radio speech voice recording audiobook narration mp3 wav;
  movie tv film actor cinema netflix episode comedy thriller drama documentary anime streaming television
    sitcom horror hollywood imdb hulu;
  book novel author fiction ebook chapter literature bestseller biography kindle poetry;
  game puzzle chess sudoku crossword riddle multiplayer rpg xbox playstation nintendo gamer gaming player play
    poker dice trivia minecraft pokemon steam dungeon;
  humor joke meme funny laugh comic;
  event ticket concert festival theater venue gig seat broadway opera;
  art painting museum gallery sculpture artwork exhibition artist painter portrait masterpiece;
  design font typography layout color palette mockup wireframe figma canva poster banner flyer template logo;
  history ancient medieval century war empire civilization historical dynasty;
  religion bible quran prayer church scripture verse faith spiritual god islam christian buddhism;
  astrology horoscope zodiac tarot fortune astrological numerology;
  shopping product buy purchase amazon ebay walmart cart retailer retail brand store shop ecommerce checkout
    discount coupon bargain seller marketplace shopify;
  electronics product laptop headphone smartphone camera appliance gadget tablet iphone speaker keyboard
    printer smartwatch;
  home product furniture sofa mattress decor vacuum blender lamp;
  shipping delivery parcel courier shipment freight warehouse inventory fedex dhl;
  fashion clothing outfit dress shoe shirt jacket wear jeans clothes wardrobe apparel sneaker jewelry handbag
    skirt stylish;
  beauty cosmetics skincare makeup skin hair lipstick perfume moisturizer shampoo serum;
  gift birthday anniversary christmas wedding valentine;
  family kid child children parent baby toddler preschool kindergarten teenager son daughter;
  job career hiring hire recruiter interview salary employer internship candidate applicant freelance resume
    cv employment vacancy profession talent;
  education course learn lesson student university college school exam homework lecture tutorial curriculum
    certification teach teacher tutor study beginner degree scholarship flashcard quiz skill;
  language translate english spanish french german chinese japanese italian korean portuguese russian arabic
    hindi dutch mandarin grammar vocabulary pronunciation phrase foreign fluent dictionary;
  research paper arxiv journal citation scientific pubmed thesis bibliography doi academic scholar publication
    literature researcher;
  science physics chemistry biology molecule gene genome experiment;
  space astronomy nasa planet mars moon galaxy rocket orbit telescope astronaut asteroid comet nebula
    spacecraft rover universe jupiter saturn;
  math calculate equation algebra integral derivative multiply subtract percentage arithmetic formula calculus
    geometry calculator sqrt logarithm probability;
  law legal lawyer attorney court statute regulation lawsuit legislation patent trademark copyright compliance
    judge criminal;
  government politics election congress senate parliament vote president politician minister senator federal
    lobbying;
  news headline journalist newspaper breaking press magazine bbc reuters;
  estate property house bedroom bathroom condo realtor landlord tenant neighborhood apartment rent mortgage
    townhouse;
  car vehicle suv sedan truck dealer dealership mileage tesla toyota honda ford bmw automotive motorcycle tire
    ev parking fuel petrol diesel driving;
  plant garden flower soil tree houseplant fertilizer crop farm;
  animal pet dog cat bird puppy kitten wildlife veterinarian;
  charity nonprofit donate donation volunteer fundraising philanthropy ngo donor;
  social media twitter tweet instagram facebook tiktok reddit linkedin follower hashtag influencer viral
    mastodon bluesky;
  video youtube vimeo footage clip subtitle animation vlog mp4;
  image photo picture icon illustration wallpaper gif svg png jpg jpeg crop resize blur thumbnail photography
    pixel;
  writing text essay poem draft paragraph sentence proofread rewrite paraphrase blog tone wording;
  document file pdf docx txt markdown ocr;
  note memory remember memo notebook recall memorize notion obsidian evernote;
  task productivity todo checklist deadline reminder kanban sprint backlog jira trello asana;
  time date timezone clock hour tomorrow yesterday utc;
  calendar schedule monday tuesday wednesday thursday friday saturday sunday meeting appointment agenda
    availability;
  message chat slack discord telegram whatsapp sms;
  email gmail outlook newsletter inbox smtp mailbox;
  chart diagram graph plot histogram pie scatter flowchart mindmap uml mermaid visualize visualization heatmap
    infographic;
  database sql postgres postgresql mysql sqlite mongodb redis schema;
  code programming python java javascript typescript rust golang compile developer debug snippet programmer
    refactor algorithm;
  git repository commit branch github gitlab bitbucket repo rebase;
  cloud server aws azure gcp docker kubernetes container devops terraform infrastructure linux ssh deployment;
  security vulnerability malware phishing breach hack cve threat cybersecurity encryption exploit;
  network dns ip domain port firewall whois router vpn;
  web browser website webpage url html scrape crawl chrome internet google;
  ai llm gpt chatgpt chatbot prompt neural embedding;`;
